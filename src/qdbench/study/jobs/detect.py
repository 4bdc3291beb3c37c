"""Run every detecting defense on one shard of a benchmark's mutants."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from qdbench.analysis.runner import Runner
from qdbench.defenses.catalog import DETECTING_DEFENSES
from qdbench.defenses.checks import Subject
from qdbench.executors import executor_for
from qdbench.files import write_parquet
from qdbench.schema import MAIN_RUN, VERDICT_COLUMNS
from qdbench.stats import derive_seed
from qdbench.study.subjects import benchmark_named, counted_mutants


def run(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    *,
    benchmark: str,
    style: str,
    shard: int,
    shards: int,
    backend: str,
    shots: int,
    shot_curve: Sequence[int],
    alpha: float,
    seed: int,
) -> None:
    runner = Runner(executor_for(backend), alpha)
    declared = benchmark_named(benchmark)
    cases, reference = declared.cases(runner.executor.size), declared.program(style)
    budgets = {MAIN_RUN: shots}
    if style == "explicit":
        budgets |= {f"shots={total}": total for total in shot_curve}
    rows = []
    for mutant in counted_mutants(benchmark, style, inputs)[shard::shards]:
        subject = Subject(declared, mutant.program(), cases, reference)
        for name, defense in DETECTING_DEFENSES.items():
            own_seed = derive_seed(seed, mutant.id, name)
            verdicts = runner.judge(defense, subject, list(budgets.values()), own_seed)
            common = {"mutant_id": mutant.id, "defense": name, "backend": backend, "seed": own_seed}
            rows += [
                {"run": run_name, "budget": budget, **common, **asdict(verdict)}
                for (run_name, budget), verdict in zip(budgets.items(), verdicts, strict=True)
            ]
    table = pd.DataFrame(rows, columns=list(VERDICT_COLUMNS))
    write_parquet(table.astype(VERDICT_COLUMNS), outputs[0])
