"""The Hadamard walk on a cycle: a coin of 1 moves the walker up, and a coin of 0 down."""

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit

from qdbench import Qubits, repeat, role, subroutine


@subroutine
@role("arithmetic")
def increment(qc: QuantumCircuit, ctrl: Qubit, place: Qubits, carry: Qubits) -> None:
    """place += ctrl. carry[k] is the carry into bit k + 1."""
    qc.ccx(ctrl, place[0], carry[0])
    for k in range(1, len(place) - 1):
        qc.ccx(carry[k - 1], place[k], carry[k])
    for k in range(len(place) - 2, 0, -1):
        qc.cx(carry[k], place[k + 1])
        with role("cleanup"):
            qc.ccx(carry[k - 1], place[k], carry[k])
    qc.cx(carry[0], place[1])
    with role("cleanup"):
        qc.ccx(ctrl, place[0], carry[0])
    qc.cx(ctrl, place[0])


@subroutine
def decrement_on_zero(qc: QuantumCircuit, coin: Qubit, place: Qubits, carry: Qubits) -> None:
    """place -= 1 where the coin is 0: counting down is counting the complement up."""
    with role("compute"):
        qc.x(coin)
        for k in range(len(place)):
            qc.x(place[k])
    increment(qc, coin, place, carry)
    with role("undo"):
        for k in range(len(place)):
            qc.x(place[k])
        qc.x(coin)


@subroutine
def step(qc: QuantumCircuit, coin: Qubit, place: Qubits, carry: Qubits) -> None:
    qc.h(coin)
    increment(qc, coin, place, carry)
    decrement_on_zero(qc, coin, place, carry)


@role("arithmetic")
def load(qc: QuantumCircuit, value: int, qubits: Qubits) -> None:
    for k in range(len(qubits)):
        if (value >> k) & 1:
            qc.x(qubits[k])


@subroutine
@role("preparation")
def prepare(qc: QuantumCircuit, start: int, coin: Qubit, place: Qubits) -> None:
    """The coin (|0> + i|1>)/sqrt(2) makes the walk symmetric."""
    load(qc, start, place)
    qc.h(coin)
    qc.s(coin)


def build(n: int, start: int, steps: int) -> QuantumCircuit:
    with role("preparation"):
        coin = QuantumRegister(1, "coin")
        place = QuantumRegister(n, "place")
        carry = QuantumRegister(n - 1, "carry")
        qc = QuantumCircuit(coin, place, carry, ClassicalRegister(n, "output"))
    prepare(qc, start, coin[0], place)
    with repeat(qc, steps):
        step(qc, coin[0], place, carry)
    qc.measure(place, qc.clbits)
    return qc


@role("answer")
def answer(outcome: int, n: int, start: int) -> int:
    """How far the walker is from its start, around the cycle."""
    ahead = (outcome - start) % 2**n
    return min(ahead, 2**n - ahead)
