"""What a quantum integer puts in place of the loops over a number's bits."""

from qiskit import QuantumCircuit

from qdbench import QuantumInteger, Qubits

from program import rotate


def add(qc: QuantumCircuit, a: int, ctrls: Qubits, b: Qubits) -> None:
    for angle, qubit in QuantumInteger(qc, b, fourier=True).rotations(a):
        rotate(qc, angle, ctrls, qubit)


def subtract(qc: QuantumCircuit, a: int, ctrls: Qubits, b: Qubits) -> None:
    for angle, qubit in QuantumInteger(qc, b, fourier=True).rotations(-a):
        rotate(qc, angle, ctrls, qubit)


def load(qc: QuantumCircuit, value: int, qubits: Qubits) -> None:
    QuantumInteger(qc, qubits).load(value)


def qft(qc: QuantumCircuit, qubits: Qubits) -> None:
    QuantumInteger(qc, qubits).to_fourier()


def inverse_qft(qc: QuantumCircuit, qubits: Qubits) -> None:
    QuantumInteger(qc, qubits, fourier=True).from_fourier()


def reverse_bits(qc: QuantumCircuit, qubits: Qubits) -> None:
    QuantumInteger(qc, qubits).reverse_bits()
