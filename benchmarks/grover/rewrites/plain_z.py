"""The top of the ladder already holds the AND of all qubits, so a plain Z on it will do."""

from qiskit import QuantumCircuit

from qdbench import Qubits


def negate_all_ones(qc: QuantumCircuit, q: Qubits, ladder: Qubits) -> None:
    rungs = list(zip([q[0], *ladder], q[1:], ladder, strict=False))
    for rung in rungs:
        qc.ccx(*rung)
    qc.z(ladder[len(q) - 2])
    for rung in reversed(rungs):
        qc.ccx(*rung)
