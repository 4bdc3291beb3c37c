"""Digests of the code behind each job. A job runs again when its digest changes."""

import ast
import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions, version
from pathlib import Path

from qdbench.study.layout import BUGS, PACKAGE, REAL_BUGS, ROOT, benchmark_data
from qdbench.study.plan import CHECKED, INJECTING, JOBS

# Libraries whose version can change a number or a figure.
LIBRARIES = (
    *("qiskit", "qiskit-aer", "openfermion", "cirq-core", "numba", "numpy", "scipy"),
    *("pandas", "pyarrow", "matplotlib", "seaborn"),
)
OPTIONAL_LIBRARIES = {
    "noise_detect": ["qiskit-ibm-runtime"],
    "noise_oracle": ["qiskit-ibm-runtime", "mqt.bench"],
    "corpus_mutate": ["mqt.bench"],
}


@functools.cache
def digest(job: str, benchmark: Path | None = None, *plugins: Path) -> str:
    """It follows content, not file times or the place of the installation."""
    roots = [PACKAGE / "study" / "__main__.py", PACKAGE / "study" / "jobs" / f"{job}.py", *plugins]
    for plugin in filter(Path.is_file, plugins):
        # The files beside it that it names, such as its data.
        roots += [
            each for each in plugin.parent.iterdir() if each.name.encode() in plugin.read_bytes()
        ]
    if benchmark:
        roots += [benchmark / "benchmark.py", *benchmark_data(benchmark)]
        roots += [path for pattern in JOBS[job].reads for path in benchmark.glob(pattern)]
    if job in INJECTING:
        roots += [*BUGS.glob("*.py"), BUGS / "named.yaml"]
    if job == "real_bugs":
        roots += REAL_BUGS.rglob("*")
    if job in ("report", "export") or job.endswith("_results"):
        roots += [*PACKAGE.glob("*/*.jinja"), BUGS / "named.yaml"]
    files = _with_imports(path for path in roots if path.is_file())
    parts = sorted(map(_content, files))
    optional = [
        each.version
        for name in OPTIONAL_LIBRARIES.get(job, ())
        for each in distributions(name=name)
    ]
    return short_hash((parts, library_versions(), optional))


@functools.cache
def _content(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def program_digest(folder: Path) -> str:
    """Of what decides a benchmark's labels and verdicts, apart from the library."""
    files = [folder / name for name in ("benchmark.py", *CHECKED)] + benchmark_data(folder)
    return short_hash([_content(path) for path in files if path.is_file()])


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@functools.cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@functools.cache
def _imported_files(path: Path) -> list[Path]:
    return [
        file
        for module, name in _imports(path)
        for file in _defining_files(module, name, path.parent)
    ]


def _with_imports(roots: Iterable[Path]) -> set[Path]:
    found: set[Path] = set()
    waiting = list(roots)
    for path in waiting:
        if path not in found:
            found.add(path)
            waiting += _imported_files(path)
    return found


def _defining_files(module: str, name: str | None, beside: Path) -> Iterator[Path]:
    inside = PACKAGE.parent.joinpath(*module.split("."))
    if module.partition(".")[0] != "qdbench":
        if not beside.is_relative_to(PACKAGE) or beside.is_relative_to(ROOT / "benchmarks"):
            packages = itertools.takewhile(
                lambda each: (each / "__init__.py").is_file(), [beside, *beside.parents]
            )
            parts = [*module.split("."), *filter(None, [name])]
            for root in (beside, beside.parent / "shared", *(each.parent for each in packages)):
                for stem in (root.joinpath(*parts[: k + 1]) for k in range(len(parts))):
                    yield from filter(Path.is_file, (Path(f"{stem}.py"), stem / "__init__.py"))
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
