"""Shor's factoring algorithm with Beauregard's arithmetic, in the explicit style of Scaffold."""

from fractions import Fraction
from math import gcd, pi

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit

from qdbench import Qubits, role, subroutine

from subroutines import ccphase, cphase, cswap, inverse_qft, qft, reverse_bits


@role("parameters")
def multipliers(guess: int, modulus: int, bits: int) -> tuple[list[int], list[int]]:
    """Table 5: the guess squared again and again, and the inverse of each power."""
    if not 1 < guess < modulus or gcd(guess, modulus) != 1:
        raise ValueError(f"the guess {guess} must be above 1, below {modulus} and coprime to it")
    powers = [pow(guess, 2**k, modulus) for k in range(bits)]
    with role("cleanup"):
        inverses = [pow(power, -1, modulus) for power in powers]
    return powers, inverses


@subroutine
@role("control")
def rotate(qc: QuantumCircuit, angle: float, ctrls: Qubits, target: Qubit) -> None:
    """The switch of Listing 1: one version for each number of controls."""
    if len(ctrls) == 0:
        qc.p(angle, target)
    elif len(ctrls) == 1:
        cphase(qc, angle, ctrls[0], target)
    else:
        ccphase(qc, angle, ctrls[0], ctrls[1], target)


@subroutine
@role("arithmetic")
def add(qc: QuantumCircuit, a: int, ctrls: Qubits, b: Qubits) -> None:
    """Listing 1: b += a, with b in Fourier space."""
    for b_index in range(len(b) - 1, -1, -1):
        for a_index in range(b_index, -1, -1):
            if (a >> a_index) & 1:
                rotate(qc, pi / 2 ** (b_index - a_index), ctrls, b[b_index])


@subroutine(undoes=add)
def subtract(qc: QuantumCircuit, a: int, ctrls: Qubits, b: Qubits) -> None:
    for b_index in range(len(b)):
        for a_index in range(b_index + 1):
            if (a >> a_index) & 1:
                rotate(qc, -pi / 2 ** (b_index - a_index), ctrls, b[b_index])


@subroutine
def modular_add(
    qc: QuantumCircuit, a: int, modulus: int, ctrls: Qubits, b: Qubits, flag: Qubit
) -> None:
    """b = (b + a) mod modulus, with b in Fourier space and below the modulus."""
    add(qc, a, ctrls, b)
    subtract(qc, modulus, [], b)
    with role("compute"):
        inverse_qft(qc, b)
    qc.cx(b[-1], flag)
    with role("undo"):
        qft(qc, b)
    add(qc, modulus, [flag], b)
    with role("cleanup"):
        # The flag is set exactly where the sum is at least a.
        with role("compute"):
            subtract(qc, a, ctrls, b)
            inverse_qft(qc, b)
            qc.x(b[-1])
        qc.cx(b[-1], flag)
        with role("undo"):
            qc.x(b[-1])
            qft(qc, b)
            add(qc, a, ctrls, b)


@subroutine(undoes=modular_add)
def modular_subtract(
    qc: QuantumCircuit, a: int, modulus: int, ctrls: Qubits, b: Qubits, flag: Qubit
) -> None:
    subtract(qc, a, ctrls, b)
    inverse_qft(qc, b)
    qc.x(b[-1])
    qc.cx(b[-1], flag)
    qc.x(b[-1])
    qft(qc, b)
    add(qc, a, ctrls, b)
    subtract(qc, modulus, [flag], b)
    inverse_qft(qc, b)
    qc.cx(b[-1], flag)
    qft(qc, b)
    add(qc, modulus, [], b)
    subtract(qc, a, ctrls, b)


@subroutine
def multiply_add(
    qc: QuantumCircuit, a: int, modulus: int, ctrl: Qubit, x: Qubits, b: Qubits, flag: Qubit
) -> None:
    """b = (b + a x) mod modulus."""
    with role("compute"):
        qft(qc, b)
    with role("arithmetic"):
        for bit in range(len(x)):
            modular_add(qc, (a << bit) % modulus, modulus, [ctrl, x[bit]], b, flag)
    with role("undo"):
        inverse_qft(qc, b)


@subroutine(undoes=multiply_add)
def multiply_subtract(
    qc: QuantumCircuit, a: int, modulus: int, ctrl: Qubit, x: Qubits, b: Qubits, flag: Qubit
) -> None:
    qft(qc, b)
    for bit in range(len(x) - 1, -1, -1):
        modular_subtract(qc, (a << bit) % modulus, modulus, [ctrl, x[bit]], b, flag)
    inverse_qft(qc, b)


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
    multiply_add(qc, a, modulus, ctrl, x, scratch, flag)
    for bit in range(len(x)):
        cswap(qc, ctrl, x[bit], scratch[bit])
    with role("cleanup"):
        multiply_subtract(qc, a_inverse, modulus, ctrl, x, scratch, flag)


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


@role("preparation")
def load(qc: QuantumCircuit, value: int, qubits: Qubits) -> None:
    for bit in range(len(qubits)):
        if (value >> bit) & 1:
            qc.x(qubits[bit])


@subroutine
@role("preparation")
def prepare(qc: QuantumCircuit, exponent: Qubits, x: Qubits) -> None:
    for bit in range(len(exponent)):
        qc.h(exponent[bit])
    load(qc, 1, x)


@subroutine
def read_phase(qc: QuantumCircuit, exponent: Qubits) -> None:
    """The textbook inverse Fourier transform."""
    reverse_bits(qc, exponent)
    inverse_qft(qc, exponent)


@role("preparation")
def allocate(modulus: int, bits: int) -> QuantumCircuit:
    exponent = QuantumRegister(bits, "exponent")
    x = QuantumRegister(modulus.bit_length(), "x")
    scratch = QuantumRegister(modulus.bit_length() + 1, "scratch")
    flag = QuantumRegister(1, "flag")
    qc = QuantumCircuit(exponent, x, scratch, flag, ClassicalRegister(bits, "output"))
    return qc


def build(modulus: int, guess: int, bits: int) -> QuantumCircuit:
    powers, inverses = multipliers(guess, modulus, bits)
    qc = allocate(modulus, bits)
    exponent, x, scratch, (flag,) = qc.qregs
    prepare(qc, exponent, x)
    exponentiate(qc, powers, inverses, modulus, exponent, x, scratch, flag)
    read_phase(qc, exponent)
    qc.measure(exponent, qc.clbits)
    return qc


@role("answer")
def answer(outcome: int, modulus: int, guess: int, bits: int) -> tuple[int, int] | None:
    """Two factors, from the order that the outcome suggests; None if it suggests a useless one."""
    order = Fraction(outcome, 2**bits).limit_denominator(modulus).denominator
    if order % 2 == 1 or pow(guess, order, modulus) != 1:
        return None
    factor = gcd(pow(guess, order // 2, modulus) - 1, modulus)
    if factor == 1 or factor == modulus:
        return None
    return min(factor, modulus // factor), max(factor, modulus // factor)
