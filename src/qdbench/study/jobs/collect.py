"""Merge the shards into mutants.parquet and verdicts.parquet."""

from collections.abc import Sequence
from pathlib import Path

from qdbench.files import read_all, write_parquet
from qdbench.mutants.census import with_duplicates
from qdbench.schema import MUTANT_COLUMNS


def run(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    labels = [path for path in inputs if path.name.startswith("label")]
    mutants = with_duplicates(read_all(labels))[list(MUTANT_COLUMNS)].astype(MUTANT_COLUMNS)
    verdicts = read_all(path for path in inputs if path not in labels)
    write_parquet(mutants, outputs[0])
    write_parquet(verdicts.sort_values(["run", "mutant_id", "defense"]), outputs[1])
