"""Run every detecting defense many times on a benchmark's correct programs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qdbench.analysis.runner import Runner
from qdbench.circuits.program import Program
from qdbench.defenses.catalog import DETECTING_DEFENSES
from qdbench.defenses.checks import Subject
from qdbench.errors import InputError
from qdbench.executors import executor_for
from qdbench.files import write_parquet
from qdbench.mutants.rewrite import correct_rewrites
from qdbench.mutants.truth import GroundTruth
from qdbench.stats import derive_seed
from qdbench.study.subjects import benchmark_named

# Runs are drawn in batches of about this many shots, to bound memory.
BATCH_SHOTS = 1_000_000


def run(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    *,
    benchmark: str,
    backend: str,
    shots: int,
    alpha: float,
    seed: int,
    false_alarm_runs: int,
) -> None:
    runner = Runner(executor_for(backend), alpha)
    declared = benchmark_named(benchmark)
    truth = GroundTruth(declared, "explicit", runner.executor.size)
    reference = declared.program()
    variants = correct_rewrites(declared)
    runs = -(-false_alarm_runs // len(variants))
    batch = max(1, BATCH_SHOTS // shots)
    rows = []
    for variant, sources in variants.items():
        subject = Subject(declared, Program(sources), truth.run_cases, reference)
        if not truth.is_equivalent(subject.program):
            raise InputError(f"the {variant} program of {benchmark} differs from the explicit one")
        for name, defense in DETECTING_DEFENSES.items():
            seen: Counter[str] = Counter()
            for start in range(0, runs, batch):
                own_seed = derive_seed(seed, benchmark, variant, name, start)
                budgets = [shots] * min(batch, runs - start)
                verdicts = runner.judge(defense, subject, budgets, own_seed, independent=True)
                seen.update(each.verdict for each in verdicts)
            undecided = runs - seen["caught"] - seen["missed"]
            rows.append((name, backend, benchmark, variant, runs, seen["caught"], undecided, alpha))
    columns = [
        "defense",
        "backend",
        "benchmark",
        "program",
        "runs",
        "alarms",
        "no_verdict",
        "alpha",
    ]
    write_parquet(pd.DataFrame(rows, columns=columns), outputs[0])
