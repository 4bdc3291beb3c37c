"""H2 at 73.48 pm: the energy of each of the six electron assignments."""

from pathlib import Path

from qdbench import Benchmark

STATES = ["G", "E1a", "E1b", "E2a", "E2b", "E3"]

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"state": state, "steps": 4, "bits": 12} for state in STATES],
    small=[{"state": state, "steps": 2, "bits": 4} for state in STATES],
    further=[{"state": "G", "steps": 3, "bits": 7}],
    ancillas=["probe"],
    valid_inputs=lambda case: {"orbitals": [n for n in range(16) if n.bit_count() == 2]},
)
