"""Inject one shard of a benchmark's mutants, and find the truth about each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from qdbench.files import write_parquet
from qdbench.mutants.inject import Mutant
from qdbench.mutants.named import find_named
from qdbench.mutants.truth import GroundTruth
from qdbench.schema import MUTANT_COLUMNS
from qdbench.stats import derive_seed
from qdbench.study.layout import BUGS
from qdbench.study.subjects import benchmark_named, mutants_of

COLUMNS = {**MUTANT_COLUMNS, "order": "int64", "fingerprint": "string"}


def run(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    *,
    benchmark: str,
    style: str,
    size: str,
    shard: int,
    shards: int,
    sample: int,
    sample_seed: int,
) -> None:
    mutants = mutants_of(benchmark, style)
    names = {mutant.id: name for name, mutant in find_named(BUGS, mutants).items()}
    if sample:
        mutants = _sampled(mutants, sample, sample_seed)
    truth = GroundTruth(benchmark_named(benchmark), style, size)
    rows = []
    for order, mutant in list(enumerate(mutants))[shard::shards]:
        label, fingerprint = truth.label(mutant.sources)
        extra = {"named_bug": names.get(mutant.id), "order": order, "fingerprint": fingerprint}
        rows.append({**mutant.description(), **asdict(label), **extra})
    write_parquet(pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS), outputs[0])


def _sampled(mutants: list[Mutant], per_type: int, seed: int) -> list[Mutant]:
    by_type = defaultdict(list)
    for mutant in sorted(mutants, key=lambda mutant: derive_seed(seed, mutant.id)):
        by_type[mutant.bug_type].append(mutant.id)
    chosen = {name for names in by_type.values() for name in names[:per_type]}
    return [mutant for mutant in mutants if mutant.id in chosen]
