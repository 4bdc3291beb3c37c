"""The shared library of the QDB paper's Table 3, gate by gate. Registers are little endian."""

from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import Qubits, subroutine


@subroutine
def cphase(qc: QuantumCircuit, angle: float, ctrl: Qubit, target: Qubit) -> None:
    """The phase `angle` where both qubits are 1: the first column of Table 4."""
    qc.p(angle / 2, target)
    qc.cx(ctrl, target)
    qc.p(-angle / 2, target)
    qc.cx(ctrl, target)
    qc.p(angle / 2, ctrl)


@subroutine
def crz(qc: QuantumCircuit, angle: float, ctrl: Qubit, target: Qubit) -> None:
    """Rz(angle) on `target` where `ctrl` is 1. Unlike `cphase`, it puts no phase on `ctrl`."""
    qc.rz(angle / 2, target)
    qc.cx(ctrl, target)
    qc.rz(-angle / 2, target)
    qc.cx(ctrl, target)


@subroutine
def ccphase(qc: QuantumCircuit, angle: float, ctrl0: Qubit, ctrl1: Qubit, target: Qubit) -> None:
    """The phase `angle` where all three qubits are 1."""
    cphase(qc, angle / 2, ctrl1, target)
    qc.cx(ctrl0, ctrl1)
    cphase(qc, -angle / 2, ctrl1, target)
    qc.cx(ctrl0, ctrl1)
    cphase(qc, angle / 2, ctrl0, target)


@subroutine
def swap(qc: QuantumCircuit, first: Qubit, second: Qubit) -> None:
    qc.cx(first, second)
    qc.cx(second, first)
    qc.cx(first, second)


@subroutine
def cswap(qc: QuantumCircuit, ctrl: Qubit, first: Qubit, second: Qubit) -> None:
    qc.cx(second, first)
    qc.ccx(ctrl, first, second)
    qc.cx(second, first)


@subroutine
def qft(qc: QuantumCircuit, qubits: Qubits) -> None:
    """The quantum Fourier transform without its final swaps, as the Fourier adder expects."""
    for high in range(len(qubits) - 1, -1, -1):
        qc.h(qubits[high])
        for low in range(high - 1, -1, -1):
            cphase(qc, pi / 2 ** (high - low), qubits[low], qubits[high])


@subroutine(undoes=qft)
def inverse_qft(qc: QuantumCircuit, qubits: Qubits) -> None:
    for high in range(len(qubits)):
        for low in range(high):
            cphase(qc, -pi / 2 ** (high - low), qubits[low], qubits[high])
        qc.h(qubits[high])


@subroutine
def reverse_bits(qc: QuantumCircuit, qubits: Qubits) -> None:
    for low in range(len(qubits) // 2):
        swap(qc, qubits[low], qubits[len(qubits) - 1 - low])
