"""Teleportation of one qubit, then superdense coding of two bits over the same pair.

The outcome has Alice's two results in bits 0 and 1, the message in bits 2 and 3, and Bob's qubit
in bit 4.
"""

from collections.abc import Sequence

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Clbit, Qubit

from qdbench import Qubits, role, subroutine


@subroutine
@role("preparation")
def prepare(qc: QuantumCircuit, theta: float, phi: float, payload: Qubit) -> None:
    qc.ry(theta, payload)
    qc.rz(phi, payload)


@subroutine
def entangle(qc: QuantumCircuit, first: Qubit, second: Qubit) -> None:
    """From zeros, (|00> + |11>)/sqrt(2)."""
    qc.h(first)
    qc.cx(first, second)


@subroutine(undoes=entangle)
def disentangle(qc: QuantumCircuit, first: Qubit, second: Qubit) -> None:
    qc.cx(first, second)
    qc.h(first)


@subroutine
@role("control")
def correct(qc: QuantumCircuit, results: Sequence[Clbit], bob: Qubit) -> None:
    with qc.if_test((results[1], 1)):
        qc.x(bob)
    with qc.if_test((results[0], 1)):
        qc.z(bob)


@subroutine
def teleport(
    qc: QuantumCircuit, payload: Qubit, pair: Qubits, bob: Qubit, results: Sequence[Clbit]
) -> None:
    """Move the payload's state to Bob, and leave the other qubits at zero."""
    entangle(qc, pair[0], bob)
    disentangle(qc, payload, pair[0])
    qc.measure(payload, results[0])
    qc.measure(pair[0], results[1])
    correct(qc, results, bob)
    with role("cleanup"):
        qc.reset(payload)
        qc.reset(pair[0])


@subroutine
def encode(qc: QuantumCircuit, message: int, half: Qubit) -> None:
    if message & 2:
        qc.x(half)
    if message & 1:
        qc.z(half)


@subroutine
def send(qc: QuantumCircuit, message: int, pair: Qubits, received: Sequence[Clbit]) -> None:
    """Two bits reach Bob, although Alice touches one qubit."""
    entangle(qc, pair[0], pair[1])
    encode(qc, message, pair[0])
    disentangle(qc, pair[0], pair[1])
    for k in range(len(pair)):
        qc.measure(pair[k], received[k])
        with role("cleanup"):
            qc.reset(pair[k])


def build(theta: float, phi: float, message: int) -> QuantumCircuit:
    with role("preparation"):
        payload = QuantumRegister(1, "payload")
        pair = QuantumRegister(2, "pair")
        bob = QuantumRegister(1, "bob")
        qc = QuantumCircuit(payload, pair, bob, ClassicalRegister(5, "output"))
    prepare(qc, theta, phi, payload[0])
    teleport(qc, payload[0], pair, bob[0], qc.clbits[:2])
    send(qc, message, pair, qc.clbits[2:4])
    qc.measure(bob[0], qc.clbits[4])
    return qc


@role("answer")
def answer(outcome: int) -> int:
    """The message that Bob received."""
    return (outcome >> 2) & 3
