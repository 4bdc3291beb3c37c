"""Tests, fitted to a circuit and ready to be put to it or to any of its mutants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from qiskit import QuantumCircuit

from qdbench.circuits.listing import Listing, appended, measurements
from qdbench.circuits.ops import Op
from qdbench.circuits.readout import measured
from qdbench.circuits.settings import Setting
from qdbench.defenses.expectations import Code, Expectation, Range
from qdbench.errors import describe
from qdbench.simulate.compare import TOLERANCE, Yardstick, fidelity
from qdbench.simulate.ensemble import Ensemble
from qdbench.simulate.exact import Distribution
from qdbench.simulate.replay import distribution, replay, state_after
from qdbench.stats import Floats

ALL_ZEROS = Range(-1, np.zeros(1, dtype=np.int64))


@dataclass(frozen=True, eq=False)
class OutcomeProbe:
    """A case, a specification, or the output of a reference."""

    name: str
    setting: Setting
    expectation: Expectation
    #: The length of an outcome, and the number of mid-circuit bits in one that has a basis.
    bits: int
    recorded: int = 0

    def distribution(self, listing: Listing) -> Distribution:
        return distribution(listing, self.setting, self.recorded)

    def circuit(self, listing: Listing) -> QuantumCircuit:
        return self.setting.circuit(listing, self.recorded)


@dataclass(frozen=True, eq=False)
class OverlapProbe:
    """The inverse test or the swap test. All zeros is the only outcome of equal states."""

    name: str
    setting: Setting
    reference: Listing
    swap: bool
    expectation: Range = ALL_ZEROS

    def share(self, fidelities: Floats) -> Floats:
        """The probability of all zeros. It needs only the overlap, not the test's circuit."""
        return (1 + fidelities) / 2 if self.swap else fidelities

    def distribution(self, listing: Listing) -> Distribution:
        usual, found = (state_after(each, self.setting) for each in (self.reference, listing))
        return _zero_or_not(float(self.share(np.array(fidelity(usual, found, 0)))))

    def circuit(self, listing: Listing) -> QuantumCircuit:
        width, start = listing.width, self.setting.preparation
        circuit = QuantumCircuit(2 * width + 1 if self.swap else width, listing.blank.num_clbits)
        appended(circuit, (*start, *listing.body))
        trusted = appended(QuantumCircuit(width), (*start, *self.reference.body))
        if not self.swap:
            # Without a barrier across all qubits, a compiler would cancel the two halves.
            circuit.barrier()
            circuit.compose(trusted.inverse(), inplace=True)
            return measured(circuit, circuit.qubits)
        circuit.compose(trusted, range(width, 2 * width), inplace=True)
        circuit.h(-1)
        for qubit in range(width):
            circuit.cswap(-1, qubit, width + qubit)
        circuit.h(-1)
        return measured(circuit, circuit.qubits[-1:])


@dataclass(frozen=True, eq=False)
class RelationProbe:
    """Run `before` and the circuit, undo `after` and the circuit, and expect the start again."""

    name: str
    before: tuple[Op, ...]
    after: tuple[Op, ...]
    expectation: Range = ALL_ZEROS

    def distribution(self, listing: Listing) -> Distribution:
        one, other = (replay(half, Ensemble.zeros(listing.width)) for half in self._halves(listing))
        return _zero_or_not(fidelity(one, other, 0))

    def circuit(self, listing: Listing) -> QuantumCircuit:
        there, back = self._halves(listing)
        circuit = appended(QuantumCircuit(listing.width, listing.width), there)
        circuit.barrier()
        circuit.compose(appended(QuantumCircuit(listing.width), back).inverse(), inplace=True)
        return appended(circuit, measurements(range(listing.width)))

    def _halves(self, listing: Listing) -> tuple[tuple[Op, ...], tuple[Op, ...]]:
        # A product state with no symmetry of its own.
        start = [Op("u", (q,), (1.1 + 0.2 * (q % 5), 0.7 + q, 0.0)) for q in range(listing.width)]
        return (*start, *self.before, *listing.body), (*start, *listing.body, *self.after)


def _zero_or_not(zero: float) -> Distribution:
    return Distribution.of(np.arange(2), np.array([zero, 1 - zero]))


@dataclass(frozen=True, eq=False)
class StateProbe:
    """The state before the final measurements is the reference's, up to global phase."""

    name: str
    setting: Setting
    reference: Listing
    expected = "fidelity 1"

    def decide(self, listing: Listing) -> tuple[Code, str]:
        usual, found = (state_after(each, self.setting) for each in (self.reference, listing))
        overlap = fidelity(usual, found, self.reference.kept)
        return Code.FAILED if overlap < 1 - TOLERANCE else Code.PASSED, f"fidelity {overlap:.10g}"


@dataclass(frozen=True, eq=False)
class UnitaryProbe:
    """The circuit behaves as the reference on every input, and measures as it does."""

    name: str
    reference: Listing
    expected = "the same on every input"

    def decide(self, listing: Listing) -> tuple[Code, str]:
        difference = listing is not self.reference and Yardstick(self.reference).difference(listing)
        return (Code.FAILED, difference) if difference else (Code.PASSED, self.expected)


@dataclass(frozen=True, eq=False)
class FunctionProbe:
    """A user's function that asserts on a circuit."""

    name: str
    function: Callable[[QuantumCircuit], object]
    expected = "no assertion fails"

    def decide(self, listing: Listing) -> tuple[Code, str]:
        try:
            answer = self.function(listing.circuit())
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # `pytest.fail` raises no Exception
            failed = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
            return Code.FAILED if failed else Code.ERROR, describe(error)
        if np.isscalar(answer) or hasattr(answer, "findings"):
            if not answer:
                undecided = getattr(answer, "verdict", None) == "inconclusive"
                return Code.INCONCLUSIVE if undecided else Code.FAILED, f"it returned {answer!r}"
        return Code.PASSED, self.expected


MeasuredProbe: TypeAlias = OutcomeProbe | OverlapProbe | RelationProbe
Probe: TypeAlias = MeasuredProbe | StateProbe | UnitaryProbe | FunctionProbe
