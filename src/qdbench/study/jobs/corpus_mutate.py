"""Make and label every gate-level mutant of one algorithm, at each width."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qdbench.analysis.judge import Judge
from qdbench.analysis.mutation import Analysis
from qdbench.analysis.options import Run
from qdbench.circuits.flatten import listing_of
from qdbench.circuits.listing import Listing
from qdbench.circuits.stored import listing_as_json, op_as_data
from qdbench.defenses.oracles import oracle_probes
from qdbench.files import write_parquet
from qdbench.mutants.gates.edits import Edit
from qdbench.mutants.gates.population import population_of
from qdbench.mutants.gates.selection import Selection
from qdbench.schema import CORPUS_COLUMNS
from qdbench.study.algorithms import algorithm_circuits

MOST_OPERATIONS = 3000
# Circuits that measure on their way take one mutant at a time, and many histories each.
WIDEST_DYNAMIC = 6


def run(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    *,
    algorithm: str,
    corpus_widths: Sequence[int],
    alpha: float,
) -> None:
    tables = []
    for listing in map(listing_of, algorithm_circuits(algorithm, corpus_widths)):
        if len(listing.ops) > MOST_OPERATIONS:
            break
        if listing.is_unitary or listing.width <= WIDEST_DYNAMIC:
            tables.append(_labelled(listing, alpha).assign(algorithm=algorithm))
    table = pd.concat(tables) if tables else pd.DataFrame(columns=[*CORPUS_COLUMNS, "program"])
    write_parquet(
        table[[*CORPUS_COLUMNS, "program"]].astype({**CORPUS_COLUMNS, "program": "string"}),
        outputs[0],
    )


def _labelled(listing: Listing, alpha: float) -> pd.DataFrame:
    population = population_of(listing, Selection(), 0)
    judge = Judge(oracle_probes("output", listing, ["0" * listing.width]), Run(alpha=alpha))
    table = Analysis(population, judge, lambda done: None, shots_for_all=True).mutants
    # The first row carries the circuit.
    programs = [listing_as_json(listing), *[None] * (len(table) - 1)]
    return table.assign(
        width=listing.width,
        operations=len(listing.ops),
        patch=np.array(list(map(_patch, population.edits)), dtype=object)[population.which],
        anchor=population.anchors,
        program=programs,
    )


def _patch(edit: Edit) -> str:
    """Enough to make the mutant from its circuit and position, whatever the operators become."""
    if edit.past:
        return json.dumps({"move": True})
    return json.dumps(
        {"remove": bool(edit.old), "insert": edit.new and op_as_data(edit.new)},
        separators=(",", ":"),
    )
