"""Digests of the code behind each job. A job runs again when its digest changes."""

import ast
import functools
import hashlib
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from qdbench.study.layout import BENCHMARKS, BUGS, PACKAGE, benchmark_data

# Libraries whose version can change a number or a figure.
LIBRARIES = (
    *("qiskit", "qiskit-aer", "openfermion", "cirq-core", "numba", "numpy", "scipy"),
    *("pandas", "pyarrow", "matplotlib", "seaborn"),
)
# For each job, the files of a benchmark's folder that it reads, beside benchmark.py and data.
BENCHMARK_FILES = {
    "label": ["program.py", "structured.py"],
    "detect": ["program.py", "structured.py", "checks.py"],
    "prevent": ["program.py", "features/*.py"],
    "false_alarms": ["program.py", "structured.py", "checks.py", "features/*.py", "rewrites/*.py"],
    "cross_validate": ["program.py", "structured.py", "case_study.yaml"],
    "case_study": ["program.py", "structured.py", "case_study.*"],
    "report": ["case_study.yaml"],
}
JOBS_THAT_INJECT = ("label", "detect", "prevent", "case_study", "cross_validate")


@functools.cache
def digest(job: str, *benchmarks: str) -> str:
    """It follows content, not file times or the place of the installation."""
    roots = [PACKAGE / "study" / "__main__.py", PACKAGE / "study" / "jobs" / f"{job}.py"]
    for name in benchmarks:
        folder = BENCHMARKS / name
        roots += [folder / "benchmark.py", *benchmark_data(name)]
        roots += [path for pattern in BENCHMARK_FILES[job] for path in folder.glob(pattern)]
    if job in JOBS_THAT_INJECT:
        roots += [*BUGS.glob("*.py"), BUGS / "named.yaml"]
    if job == "report":
        roots += [*(PACKAGE / "report").glob("*.jinja"), BUGS / "named.yaml"]
    files = _with_imports(path for path in roots if path.is_file())
    parts = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)
    return short_hash((parts, library_versions()))


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@functools.cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def _with_imports(roots: Iterable[Path]) -> set[Path]:
    found: set[Path] = set()
    waiting = list(roots)
    for path in waiting:
        if path not in found:
            found.add(path)
            for module, name in _imports(path):
                waiting += _defining_files(module, name, path.parent)
    return found


def _defining_files(module: str, name: str | None, beside: Path) -> Iterator[Path]:
    inside = PACKAGE.parent.joinpath(*module.split("."))
    if module.partition(".")[0] != "qdbench":
        if beside.is_relative_to(BENCHMARKS):
            places = (beside / f"{module}.py", BENCHMARKS / "shared" / f"{module}.py")
            yield from filter(Path.is_file, places)
    elif name and (inside / f"{name}.py").is_file():
        yield inside / f"{name}.py"
    else:
        path = inside / "__init__.py" if inside.is_dir() else inside.with_suffix(".py")
        # A name that a module only passes on depends on its origin, not on all of that module.
        origin = next((source for source, each in _imports(path) if name and each == name), None)
        yield from _defining_files(origin, name, path.parent) if origin else [path]


@functools.cache
def _imports(path: Path) -> list[tuple[str, str | None]]:
    found: list[tuple[str, str | None]] = []
    for node in ast.walk(ast.parse(path.read_bytes(), str(path))) if path.suffix == ".py" else ():
        if isinstance(node, ast.ImportFrom) and node.module:
            found += [(node.module, alias.name) for alias in node.names]
        elif isinstance(node, ast.Import):
            found += [(alias.name, None) for alias in node.names]
    return found
