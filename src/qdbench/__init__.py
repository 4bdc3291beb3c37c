"""qdbench measures which defenses catch which bugs in quantum programs."""

from qdbench.circuits.benchmark import Benchmark, load_benchmark
from qdbench.circuits.blocks import Qubits, observe, subroutine
from qdbench.circuits.constructs import compute, control, inverse, repeat, uncompute
from qdbench.circuits.integers import QuantumInteger
from qdbench.circuits.roles import role
from qdbench.circuits.unroll import unrolled
from qdbench.errors import InputError
from qdbench.simulate.exact import probabilities

__all__ = [
    "Benchmark",
    "InputError",
    "QuantumInteger",
    "Qubits",
    "compute",
    "control",
    "inverse",
    "load_benchmark",
    "observe",
    "probabilities",
    "repeat",
    "role",
    "subroutine",
    "uncompute",
    "unrolled",
]
