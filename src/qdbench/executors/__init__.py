"""Executors turn a circuit into shots. All else about a verdict is the same for each of them."""

from typing import Protocol

from qiskit import QuantumCircuit

from qdbench.errors import InputError
from qdbench.executors.aer import AerExecutor
from qdbench.executors.exact import ExactExecutor
from qdbench.stats import Integers


class Executor(Protocol):
    name: str
    #: Which cases of a benchmark it can afford: "full" or "small".
    size: str

    def sample(self, circuit: QuantumCircuit, shots: int, seed: int) -> Integers:
        """The value of the circuit's last classical register in each of `shots` runs."""


EXECUTORS: dict[str, type[ExactExecutor | AerExecutor]] = {
    "exact": ExactExecutor,
    "aer": AerExecutor,
}


def executor_named(name: str) -> Executor:
    if name not in EXECUTORS:
        raise InputError(f"unknown backend {name!r}; the backends are {', '.join(EXECUTORS)}")
    return EXECUTORS[name]()
