"""What a quantum integer puts in place of the loop over a number's bits."""

from qiskit import QuantumCircuit

from qdbench import QuantumInteger, Qubits


def load(qc: QuantumCircuit, value: int, qubits: Qubits) -> None:
    QuantumInteger(qc, qubits).load(value)
