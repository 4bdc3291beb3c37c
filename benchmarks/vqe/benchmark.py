"""VQE for the ground state of H2, on the two-qubit form of its Hamiltonian."""

from pathlib import Path

from qdbench import Benchmark

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"setting": "Z"}, {"setting": "X"}],
    further=[{"setting": "Z", "theta": 0.9}, {"setting": "X", "theta": -2.0}],
    valid_inputs=lambda case: {"orbitals": range(4)},
)
