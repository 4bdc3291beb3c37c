"""What a quantum integer puts in place of the loops over a number's bits."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import QuantumInteger, Qubits


def xor_constant(qc: QuantumCircuit, value: int, ctrl: Qubit, qubits: Qubits) -> None:
    for qubit in QuantumInteger(qc, qubits).ones(value):
        qc.cx(ctrl, qubit)


def flip_zero_bits(qc: QuantumCircuit, value: int, qubits: Qubits) -> None:
    number = QuantumInteger(qc, qubits)
    number ^= ~value
