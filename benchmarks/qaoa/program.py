"""QAOA as Trotterised annealing: from the ground state of -X towards that of the Ising model."""

from collections.abc import Sequence

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit

from qdbench import Qubits, role, subroutine

NODES = 5
# Two nodes and a weight.
EDGES = ((0, 1, 1.0), (1, 2, 0.8), (2, 3, 1.2), (3, 4, 0.9), (4, 0, 0.4), (0, 3, 1.1))
TIME_STEP = 0.6


@role("parameters")
def schedule(layers: int) -> list[tuple[float, float]]:
    """The cost's angle rises as the mixer's falls."""
    fractions = [(k + 0.5) / layers for k in range(layers)]
    return [(TIME_STEP * s, TIME_STEP * (1 - s)) for s in fractions]


@subroutine
def couple(qc: QuantumCircuit, angle: float, first: Qubit, second: Qubit) -> None:
    """exp(-i angle ZZ)."""
    with role("compute"):
        qc.cx(first, second)
    qc.rz(2 * angle, second)
    with role("undo"):
        qc.cx(first, second)


@subroutine
def cost_layer(
    qc: QuantumCircuit, gamma: float, edges: Sequence[tuple[int, int, float]], sides: Qubits
) -> None:
    for first, second, weight in edges:
        couple(qc, gamma * weight, sides[first], sides[second])


@subroutine
def mixer_layer(qc: QuantumCircuit, beta: float, sides: Qubits) -> None:
    """exp(i beta X) on each qubit."""
    for k in range(len(sides)):
        qc.rx(-2 * beta, sides[k])


@subroutine
@role("preparation")
def prepare(qc: QuantumCircuit, sides: Qubits) -> None:
    for k in range(len(sides)):
        qc.h(sides[k])


def build(layers: int) -> QuantumCircuit:
    with role("preparation"):
        sides = QuantumRegister(NODES, "sides")
        qc = QuantumCircuit(sides, ClassicalRegister(NODES, "output"))
    prepare(qc, sides)
    for gamma, beta in schedule(layers):
        cost_layer(qc, gamma, EDGES, sides)
        mixer_layer(qc, beta, sides)
    qc.measure(sides, qc.clbits)
    return qc


@role("answer")
def answer(outcome: int) -> float:
    """The weight of the cut."""
    return round(sum(w for a, b, w in EDGES if ((outcome >> a) ^ (outcome >> b)) & 1), 6)
