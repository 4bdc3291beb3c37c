"""Entanglement protocols: teleport a state, and send two bits by superdense coding."""

from pathlib import Path

from qdbench import Benchmark

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"theta": 1.1, "phi": 0.7, "message": message} for message in range(4)],
    further=[{"theta": 2.3, "phi": -1.9, "message": 1}],
    ancillas=["pair"],
    valid_inputs=lambda case: {"payload": [0, 1]},
)
