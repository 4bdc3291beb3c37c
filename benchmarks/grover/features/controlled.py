"""What a control block puts in place of the Toffoli ladder."""

from qiskit import QuantumCircuit

from qdbench import Qubits, control


def negate_all_ones(qc: QuantumCircuit, q: Qubits, ladder: Qubits) -> None:
    with control(qc, q[:-1]):
        qc.z(q[-1])
