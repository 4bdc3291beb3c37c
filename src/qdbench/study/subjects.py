"""The study's benchmarks, mutants and defenses, by name. Plug-ins are among them."""

import functools
import runpy
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from qdbench.circuits.benchmark import Benchmark, load_benchmark
from qdbench.defenses.catalog import DETECTING_DEFENSES, FURTHER_ORACLES, Defense
from qdbench.errors import InputError
from qdbench.executors.base import Executor, Procedure
from qdbench.files import read_all
from qdbench.mutants.census import counted, with_duplicates
from qdbench.mutants.inject import Mutant, inject, sites_in
from qdbench.mutants.syntax import Edit
from qdbench.mutants.taxonomy import BugOperator, load_operators
from qdbench.study.guard import Failure, guarded
from qdbench.study.layout import BENCHMARKS, BUGS
from qdbench.study.plugins import catalog_of

Item = TypeVar("Item")
Result = TypeVar("Result")
BUILTIN = "builtin"
PANELS = {BUILTIN: DETECTING_DEFENSES, "oracles": FURTHER_ORACLES}


@dataclass(frozen=True)
class Subjects:
    plugins: tuple[str, ...] = ()
    #: The seconds that a plug-in gets for one mutant or one site.
    timeout: float = 20

    def benchmark(self, name: str) -> Benchmark:
        if not (folder := catalog_of(self.plugins).benchmarks.get(name)):
            raise InputError(f"the benchmark {name} is gone, or is in a plug-in that is not named")
        return _benchmark(folder)

    def mutants(self, benchmark: str, style: str, pack: str = BUILTIN) -> list[Mutant]:
        """`pack` is our own operators, or the name of one of a plug-in."""
        return self.mutants_and_failures(benchmark, style, pack)[0]

    def mutants_and_failures(
        self, benchmark: str, style: str, pack: str
    ) -> tuple[list[Mutant], dict[str, str]]:
        """The second holds the cause for each site at which a plug-in's operator failed."""
        declared = self.benchmark(benchmark)
        if pack == BUILTIN:
            return inject(declared, style, load_operators(BUGS)), {}
        path, sites = catalog_of(self.plugins).operators[pack], sites_in(declared, style)

        def edits_at(site: Any) -> tuple[str, list[Edit]]:
            operator = _defined_in(path)[pack]
            edits = list(operator.edits(site))
            for edit in edits:
                compile(edit.applied_to(site.scope.source.text), "the edited program", "exec")
            return operator.bug_type, edits

        found = dict(
            zip((site.place for site in sites), guarded(edits_at, sites, self.timeout), strict=True)
        )
        failures = {place: each.cause for place, each in found.items() if isinstance(each, Failure)}
        edits = {place: each for place, each in found.items() if not isinstance(each, Failure)}
        if not edits:
            return [], failures
        operator = BugOperator(
            pack, next(iter(edits.values()))[0], lambda site: edits.get(site.place, ("", []))[1]
        )
        return inject(declared, style, [operator]), failures

    def counted(
        self, benchmark: str, style: str, labels: Iterable[Path], pack: str = BUILTIN
    ) -> list[Mutant]:
        """The mutants that the files `labels` show to be distinct, valid and not equivalent."""
        wanted = set(counted(with_duplicates(read_all(labels)))["id"])
        return (
            [each for each in self.mutants(benchmark, style, pack) if each.id in wanted]
            if wanted
            else []
        )

    def defenses(self, panel: str) -> dict[str, Defense]:
        """`panel` is a group of our own defenses, or the name of one of a plug-in."""
        if panel in PANELS:
            return PANELS[panel]
        path = catalog_of(self.plugins).defenses[panel]
        return {panel: lambda subject: _defined_in(path)[panel](subject)}

    def carry_out(
        self,
        executor: Executor,
        procedure: Callable[[Item], Procedure[Result]],
        items: Sequence[Item],
        benchmark: str,
        panel: str,
        factor: float = 1,
    ) -> Iterable[Result | Failure]:
        """Under guard, with `factor` times the timeout, if it runs a plug-in's code."""
        ours = panel in PANELS and self.benchmark(benchmark).folder.parent == BENCHMARKS
        # Jobs are shared among procedures, and must not be cut off.
        if ours or executor.batched:
            return executor.carry_out(map(procedure, items))
        return guarded(
            lambda item: next(executor.carry_out([procedure(item)])), items, factor * self.timeout
        )


_benchmark = functools.cache(load_benchmark)


@functools.cache
def _defined_in(path: Path) -> dict[str, Any]:
    """Only a guarded process calls this, so its neighbours may stay importable."""
    sys.path.append(str(path.parent))
    return runpy.run_path(str(path))
