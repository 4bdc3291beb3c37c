"""What a defense is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from qiskit import QuantumCircuit

from qdbench.circuits.benchmark import Benchmark
from qdbench.circuits.program import Case, Program
from qdbench.defenses.rules import Rule
from qdbench.schema import Needs

LazyCircuit: TypeAlias = QuantumCircuit | Callable[[], QuantumCircuit]


@dataclass(frozen=True)
class Subject:
    """A program under test. It carries no label, diff or hint of a mutation."""

    benchmark: Benchmark
    program: Program
    cases: Sequence[Case]
    #: The correct program, for checks that need a `reference`. The paper's defenses get none.
    reference: Program | None


@dataclass(frozen=True)
class Check:
    """Circuits, and a rule that reads the last classical register of each.

    A circuit may be given as a function. It is then built only if it is run, and a failure to
    build it spoils no other check.
    """

    name: str
    circuits: Sequence[LazyCircuit]
    rule: Rule
    needs: Needs = "specification"


def built(circuit: LazyCircuit) -> QuantumCircuit:
    return circuit() if callable(circuit) else circuit
