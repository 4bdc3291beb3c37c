"""Shor's algorithm with quantum integers, compute/uncompute and control blocks."""

from qiskit import QuantumCircuit
from qiskit.circuit import Qubit

from qdbench import QuantumInteger, Qubits, compute, control, inverse, role, subroutine, uncompute

from program import allocate, answer, multipliers

__all__ = ["answer", "build"]


@subroutine
@role("arithmetic")
def add(qc: QuantumCircuit, a: int, ctrls: Qubits, b: Qubits) -> None:
    """b += a, with b in Fourier space."""
    total = QuantumInteger(qc, b, fourier=True)
    with control(qc, ctrls):
        total += a


@subroutine
def modular_add(
    qc: QuantumCircuit, a: int, modulus: int, ctrls: Qubits, b: Qubits, flag: Qubit
) -> None:
    """b = (b + a) mod modulus, with b in Fourier space and below the modulus."""
    total = QuantumInteger(qc, b, fourier=True)
    add(qc, a, ctrls, b)
    total -= modulus
    with total.other_form():
        qc.cx(total.top, flag)
    add(qc, modulus, [flag], b)
    with role("cleanup"):
        # The flag is set exactly where the sum is at least a.
        with compute(qc):
            with inverse(qc):
                add(qc, a, ctrls, b)
            total.from_fourier()
            qc.x(total.top)
        qc.cx(total.top, flag)
        uncompute(qc)


@subroutine
def multiply_add(
    qc: QuantumCircuit, a: int, modulus: int, ctrl: Qubit, x: Qubits, b: Qubits, flag: Qubit
) -> None:
    """b = (b + a x) mod modulus."""
    with QuantumInteger(qc, b).other_form():
        with role("arithmetic"):
            for weight, qubit in QuantumInteger(qc, x).weights():
                modular_add(qc, a * weight % modulus, modulus, [ctrl, qubit], b, flag)


@subroutine
def multiply(
    qc: QuantumCircuit,
    a: int,
    a_inverse: int,
    modulus: int,
    ctrl: Qubit,
    x: Qubits,
    scratch: Qubits,
    flag: Qubit,
) -> None:
    """x = a x mod modulus. Subtracting with the inverse clears the old x from the scratch."""
    number = QuantumInteger(qc, x)
    multiply_add(qc, a, modulus, ctrl, x, scratch, flag)
    with control(qc, ctrl):
        number.swap(QuantumInteger(qc, scratch))
    with role("cleanup"):
        with inverse(qc):
            multiply_add(qc, a_inverse, modulus, ctrl, x, scratch, flag)


@subroutine
def exponentiate(
    qc: QuantumCircuit,
    powers: list[int],
    inverses: list[int],
    modulus: int,
    exponent: Qubits,
    x: Qubits,
    scratch: Qubits,
    flag: Qubit,
) -> None:
    """x = guess^exponent x mod modulus."""
    for k in range(len(exponent)):
        multiply(qc, powers[k], inverses[k], modulus, exponent[k], x, scratch, flag)


@subroutine
@role("preparation")
def prepare(qc: QuantumCircuit, exponent: Qubits, x: Qubits) -> None:
    power, number = QuantumInteger(qc, exponent), QuantumInteger(qc, x)
    power.superpose()
    number.load(1)


@subroutine
def read_phase(qc: QuantumCircuit, exponent: Qubits) -> None:
    """The textbook inverse Fourier transform."""
    phase = QuantumInteger(qc, exponent, fourier=True)
    phase.reverse_bits()
    phase.from_fourier()


def build(modulus: int, guess: int, bits: int) -> QuantumCircuit:
    powers, inverses = multipliers(guess, modulus, bits)
    qc = allocate(modulus, bits)
    exponent, x, scratch, (flag,) = qc.qregs
    prepare(qc, exponent, x)
    exponentiate(qc, powers, inverses, modulus, exponent, x, scratch, flag)
    read_phase(qc, exponent)
    qc.measure(exponent, qc.clbits)
    return qc
