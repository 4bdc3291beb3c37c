"""What each gate-level mutant does, by the sweep where it applies and one by one elsewhere."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from qdbench.circuits.listing import Listing
from qdbench.circuits.ops import Op
from qdbench.circuits.readout import scatter
from qdbench.circuits.settings import Setting, basis_mask, recorded_bits
from qdbench.mutants.gates.edits import Edit
from qdbench.mutants.gates.population import Population
from qdbench.simulate.compare import TOLERANCE, Yardstick, fidelity
from qdbench.simulate.ensemble import Ensemble
from qdbench.simulate.exact import Distribution
from qdbench.simulate.replay import (
    distribution_of,
    final_state,
    matrix_on,
    replay,
    state_after,
)
from qdbench.simulate.sweep import Site, Sweep, Wanted
from qdbench.stats import Amplitudes, Floats, Integers

WIDEST_KICK = 5
ROWS_PER_BATCH = 64


class Kick(NamedTuple):
    """An edit as a matrix that is slipped into the correct circuit."""

    qubits: tuple[int, ...]
    matrix: Amplitudes
    is_identity: bool


class Outcomes(NamedTuple):
    """For some mutants, the probability of each wanted outcome, and the fidelity."""

    rows: Integers
    shares: Floats
    fidelities: Floats


class Effects:
    def __init__(self, population: Population, method: str | None = None) -> None:
        """`method` forces `backward`, `forward` or `each`. The default is the cheapest."""
        self.population, self.listing, self._method = population, population.listing, method
        self.recorded = recorded_bits(self.listing)
        kicks = [_kick(edit) if self.listing.is_unitary else None for edit in population.edits]
        frames: dict[tuple[int, ...], int] = {}
        numbers = [frames.setdefault(kick.qubits, len(frames)) if kick else -1 for kick in kicks]
        self._frame = np.array(numbers)[population.which]
        self._frames = [np.array(qubits) for qubits in frames]
        matrices = [kick.matrix if kick else np.empty(0, complex) for kick in kicks]
        self._entries = np.concatenate(matrices)
        self._starts = np.cumsum([0, *map(len, matrices)])[population.which]
        self._harmless = np.array([bool(k and k.is_identity) for k in kicks])[population.which]
        self._dephases = population.by_edit(lambda e: e.operator == "add_measurement", bool)
        self._final = functools.lru_cache(1)(lambda s: final_state(state_after(self.listing, s)))

    def bits(self, setting: Setting) -> int:
        """The length of an outcome."""
        return self.recorded + self.listing.width if setting.basis else self.listing.bits

    def whole_mask(self, setting: Setting) -> int:
        return basis_mask(self.listing) if setting.basis else (1 << self.listing.bits) - 1

    def reference(self, setting: Setting, mask: int = -1) -> Distribution:
        readout = setting.readout(self.listing, self.recorded)
        return distribution_of(self._final(setting), readout, mask)

    def equivalent(self, rows: Integers, advance: Callable[[int], None]) -> np.ndarray:
        """Whether each of `rows` behaves as the correct circuit on every input."""
        same = self._harmless.copy()
        others = rows[self._frame[rows] < 0]
        advance(len(rows) - len(others))
        if self.listing.is_unitary:
            rewired = self.population.positions[others] >= len(self.listing.body)
            for row in others[rewired].tolist():
                same[row] = self.population.mutant(row).readout == self.listing.readout
            advance(int(rewired.sum()))
            others = others[~rewired]
        if len(others):
            yardstick = Yardstick(self.listing)
            for row, mutant, end in self._replayed(others, yardstick.start(), yardstick.end):
                same[row] = not yardstick.difference(mutant, end)
                advance(1)
        return same[rows]

    def outcomes(
        self, rows: Integers, setting: Setting, mask: int, values: Integers
    ) -> Iterator[Outcomes]:
        """The probabilities that an outcome's bits under `mask` are each of the sorted `values`."""
        swept = self._frame[rows] >= 0
        if swept.any():
            sweep, ordered = self._sweep(rows[swept], setting, mask, values)
            costs = sweep.costs()
            method = self._method or min(costs, key=costs.__getitem__)
            if method != "each":
                rows = rows[~swept]
                yield from self._swept(
                    sweep, method, ordered, self.reference(setting, mask).at(values)
                )
        if len(rows):
            yield from self._one_by_one(rows, setting, mask, values)

    def cost(self, rows: Integers, setting: Setting, mask: int, values: Integers) -> float:
        """Roughly, how many amplitudes the sweep of `outcomes` would go through."""
        if not (swept := self._frame[rows] >= 0).any():
            return 0.0
        costs = self._sweep(rows[swept], setting, mask, values)[0].costs()
        return min(costs.values()) * 2**self.listing.width

    def _sweep(
        self, rows: Integers, setting: Setting, mask: int, values: Integers
    ) -> tuple[Sweep, Integers]:
        times = self.population.anchors[rows] + len(setting.preparation)
        keys = times * len(self._frames) + self._frame[rows]
        order = np.argsort(keys, kind="stable")
        rows, times, starts = rows[order], times[order].tolist(), self._starts[rows[order]]
        cuts = [0, *(np.flatnonzero(np.diff(keys[order])) + 1).tolist(), len(rows)]
        sites = [
            Site(times[first], self._frames[self._frame[rows[first]]], starts[first:end])
            for first, end in itertools.pairwise(cuts)
        ]
        gates = (*setting.preparation, *self.listing.body, *setting.rotation)
        readout = setting.readout(self.listing, self.recorded)
        wanted = _basis_states(readout, self.listing.width, mask, values)
        return Sweep(gates, self.listing.width, sites, self._entries, wanted), rows

    def _swept(
        self, sweep: Sweep, method: str, rows: Integers, usual: Floats
    ) -> Iterator[Outcomes]:
        cuts = np.cumsum([0, *(len(site.starts) for site in sweep.sites)])
        for sites, shares, fidelities in getattr(sweep, method)():
            own = rows[cuts[sites.start] : cuts[sites.stop]]
            # A measurement that nobody reads is a Z half of the time.
            mixed = self._dephases[own]
            shares[mixed] = (shares[mixed] + usual) / 2
            yield Outcomes(own, shares, np.where(mixed, (1 + fidelities) / 2, fidelities))

    def _one_by_one(
        self, rows: Integers, setting: Setting, mask: int, values: Integers
    ) -> Iterator[Outcomes]:
        start = replay(setting.preparation, Ensemble.zeros(self.listing.width))
        usual = state_after(self.listing, setting)

        def results() -> Iterator[tuple[int, Floats, float]]:
            for row, mutant, end in self._replayed(rows, start, usual, setting.rotation):
                final = self._final(setting) if end is usual else final_state(end)
                found = distribution_of(final, setting.readout(mutant, self.recorded), mask)
                overlap = 1.0 if end is usual else fidelity(usual, end, self.listing.kept)
                yield row, found.at(values), overlap

        stream, size = results(), ROWS_PER_BATCH if self.listing.width < 16 else 1
        while batch := list(itertools.islice(stream, size)):
            yield Outcomes(*map(np.array, zip(*batch, strict=True)))

    def _replayed(
        self, rows: Integers, start: Ensemble, usual: Ensemble, ending: tuple[Op, ...] = ()
    ) -> Iterator[tuple[int, Listing, Ensemble]]:
        """Each mutant with its final state. All share the run up to their position."""
        body, time = self.listing.body, 0
        for row in np.sort(rows).tolist():
            mutant, position = self.population.mutant(row), self.population.positions[row]
            if position >= len(body) and self.population.edit(row).old:
                yield row, mutant, usual
                continue
            start, time = replay(body[time:position], start), position
            yield row, mutant, replay((*mutant.body[position:], *ending), start.copy())


def _kick(edit: Edit) -> Kick | None:
    old, new, past = edit.old, edit.new, edit.past
    frame = tuple(dict.fromkeys(edit.host + past.qubits)) if past else edit.host
    if len(frame) > 3 and not old:
        frame = edit.subject.qubits
    if len(frame) > WIDEST_KICK or edit.subject.clbits:
        return None
    if edit.operator == "add_measurement":
        new = edit.subject._replace(name="z")
    local = [op and Op(op[0], tuple(map(frame.index, op[1])), *op[2:]) for op in (old, new, past)]
    return Kick(frame, *_local_kick(*local, len(frame)))


@functools.lru_cache(maxsize=1 << 14)
def _local_kick(
    old: Op | None, new: Op | None, past: Op | None, width: int
) -> tuple[Amplitudes, bool]:
    undone = old and old.inverse()
    steps = [undone, past, old, past.inverse()] if past else [new, undone]
    matrix = matrix_on(filter(None, steps), width)
    return matrix.ravel(), bool(abs(matrix - matrix[0, 0] * np.eye(1 << width)).max() <= TOLERANCE)


def _basis_states(readout: dict[int, int], width: int, mask: int, values: Integers) -> Wanted:
    """The basis states that give each of `values`. One that the wiring rules out has none."""
    read = {bit: qubit for bit, qubit in readout.items() if mask >> bit & 1}
    indices, back = np.zeros_like(values), np.zeros_like(values)
    for bit, qubit in read.items():
        indices |= (values >> bit & 1) << qubit
    for bit, qubit in read.items():
        back |= (indices >> qubit & 1) << bit
    columns = np.flatnonzero(back == values)
    free = sorted(set(range(width)) - set(read.values()))
    rest = scatter(np.arange(1 << len(free)), free)
    return Wanted(
        (indices[columns, np.newaxis] | rest).ravel(), columns.repeat(len(rest)), len(values)
    )
