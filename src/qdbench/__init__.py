"""qdbench measures which defenses catch which bugs in quantum programs, and tests your own."""

from qdbench.api.assertions import (
    assert_classical,
    assert_clean,
    assert_entangled,
    assert_superposition,
)
from qdbench.api.mutants import Mutants, bit_names, draw
from qdbench.api.mutation import MutationResult, mutate
from qdbench.api.testing import Report, check, probabilities, run, test
from qdbench.circuits.benchmark import Benchmark, load_benchmark
from qdbench.circuits.blocks import Qubits, observe, subroutine
from qdbench.circuits.constructs import compute, control, inverse, repeat, uncompute
from qdbench.circuits.integers import QuantumInteger
from qdbench.circuits.roles import role
from qdbench.circuits.unroll import unrolled
from qdbench.dataset.rebuild import rebuild
from qdbench.defenses.casefile import format_tests, load_tests, parse_tests, save_tests
from qdbench.defenses.cases import Case, Relation, Specification
from qdbench.errors import FailingTests, InputError, NoVerdict
from qdbench.loading import load_circuit, parse_circuit
from qdbench.mutants.gates.selection import Selection

__all__ = [
    "Benchmark",
    "Case",
    "FailingTests",
    "InputError",
    "Mutants",
    "MutationResult",
    "NoVerdict",
    "QuantumInteger",
    "Qubits",
    "Relation",
    "Report",
    "Selection",
    "Specification",
    "assert_classical",
    "assert_clean",
    "assert_entangled",
    "assert_superposition",
    "bit_names",
    "check",
    "compute",
    "control",
    "draw",
    "format_tests",
    "inverse",
    "load_benchmark",
    "load_circuit",
    "load_tests",
    "mutate",
    "observe",
    "parse_circuit",
    "parse_tests",
    "probabilities",
    "rebuild",
    "repeat",
    "role",
    "run",
    "save_tests",
    "subroutine",
    "test",
    "uncompute",
    "unrolled",
]
