"""What control blocks put in place of the chain of carries."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import Qubits, control


def increment(qc: QuantumCircuit, ctrl: Qubit, place: Qubits, carry: Qubits) -> None:
    for k in reversed(range(len(place))):
        with control(qc, [ctrl, *place[:k]]):
            qc.x(place[k])
