"""Add measurements to a program, and read outcomes register by register."""

from collections.abc import Sequence

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.circuit import Clbit, Qubit

from qdbench.circuits.blocks import Qubits
from qdbench.errors import InputError, LimitError
from qdbench.stats import Integers

KEY_BITS = 62


def register(circuit: QuantumCircuit, name: str) -> list[Qubit]:
    """The qubits of the register `name`; none if the circuit has no such register."""
    return next((list(each) for each in circuit.qregs if each.name == name), [])


def measured(
    circuit: QuantumCircuit, qubits: Qubits, basis: str = "Z", keep: Sequence[Clbit] = ()
) -> QuantumCircuit:
    """A copy whose last classical register holds the bits `keep`, then the value of `qubits`."""
    copy = circuit.copy()
    fresh = [Clbit() for _ in qubits]
    copy.add_register(ClassicalRegister(name=f"check{len(copy.cregs)}", bits=[*keep, *fresh]))
    if basis == "X":
        copy.h(qubits)
    for qubit, clbit in zip(qubits, fresh, strict=True):
        copy.measure(qubit, clbit)
    return copy


def gather(values: Integers, positions: Sequence[int]) -> Integers:
    """The numbers made of the bits of `values` at `positions`."""
    gathered = np.zeros_like(values)
    start = 0
    for end in range(1, len(positions) + 1):
        if end == len(positions) or positions[end] != positions[end - 1] + 1:
            gathered |= (values >> positions[start] & (1 << end - start) - 1) << start
            start = end
    return gathered


def scatter(values: Integers, positions: Sequence[int]) -> Integers:
    """The numbers that have the bits of `values` at `positions`."""
    scattered = np.zeros_like(values)
    for bit, position in enumerate(positions):
        scattered |= (values >> bit & 1) << position
    return scattered


def joined(fields: Sequence[Integers]) -> Integers:
    """One key for the values of several registers, which does not depend on their widths."""
    width = KEY_BITS // len(fields)
    if any(len(field) and field.max() >> width for field in fields):
        raise LimitError(f"with {len(fields)} registers, none may be wider than {width} bits")
    return np.bitwise_or.reduce([field << width * index for index, field in enumerate(fields)])


def last_register(circuit: QuantumCircuit) -> list[int]:
    """The positions of the classical bits that a decision rule reads."""
    if not circuit.cregs:
        raise InputError("a check's circuit must measure into a classical register")
    return [circuit.find_bit(bit).index for bit in circuit.cregs[-1]]
