"""Put a suite of tests to gate-level mutants, with one sweep for all tests of one setting."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from qdbench.analysis.judge import Judge
from qdbench.circuits.settings import Setting
from qdbench.defenses.expectations import Code, is_failure
from qdbench.defenses.probes import (
    MeasuredProbe,
    OutcomeProbe,
    OverlapProbe,
    StateProbe,
    UnitaryProbe,
)
from qdbench.errors import LimitError
from qdbench.mutants.gates.effects import Effects, Outcomes
from qdbench.simulate.compare import TOLERANCE
from qdbench.simulate.sweep_kernels import outside
from qdbench.stats import Floats, Integers

MAX_VERDICTS = 50_000_000
SWEPT = OutcomeProbe | OverlapProbe | StateProbe


class Kills:
    """The verdicts on the non-equivalent mutants `rows`, and their effects on the inputs run."""

    def __init__(self, effects: Effects, rows: Integers, judge: Judge) -> None:
        self.effects, self.rows, self.judge = effects, rows, judge
        probes = judge.probes
        if len(rows) * len(probes) > MAX_VERDICTS:
            raise LimitError(
                f"{len(rows):,} mutants and {len(probes):,} tests make more than "
                f"{MAX_VERDICTS:,} verdicts: select fewer mutants"
            )
        self.codes = np.zeros((len(rows), len(probes)), dtype=np.uint8)
        #: The worst over the inputs, with the circuit's own measurements.
        self.tvd, self.fidelity = np.zeros(len(rows)), np.ones(len(rows))
        #: The worst distance in the bases that the tests measure.
        self.measured_tvd = np.zeros(len(rows))
        #: The total shots with which some test would kill the mutant; infinite if none would.
        self.shots_needed = np.full(len(rows), np.inf)
        self.seeds = np.zeros(self.codes.shape if judge.shots else (0, 0), dtype=np.int64)
        self._ids = effects.population.ids.take(rows)
        self._tested = {probe.setting for probe in probes if isinstance(probe, SWEPT)}
        self._sweeps = self._plan()
        self._one_by_one = [
            index
            for index, probe in enumerate(probes)
            if not isinstance(probe, SWEPT | UnitaryProbe) or not judge.run.exact
        ]

    @property
    def killed(self) -> np.ndarray:
        return np.asarray(is_failure(self.codes).any(axis=1))

    @property
    def passes(self) -> int:
        """How many times `find` goes through the mutants."""
        return len(self._sweeps) + len(self._one_by_one)

    @property
    def knows_inputs(self) -> bool:
        return bool(self._tested)

    def _whole(self, setting: Setting) -> int:
        listing = self.effects.listing
        return (1 << (self.effects.recorded + listing.width if setting.basis else listing.bits)) - 1

    def _plan(self) -> dict[tuple[Setting, int], list[int]]:
        sweeps: dict[tuple[Setting, int], list[int]] = defaultdict(list)
        for index, probe in enumerate(self.judge.probes):
            if isinstance(probe, SWEPT):
                whole = self._whole(probe.setting)
                mask = probe.expectation.mask if isinstance(probe, OutcomeProbe) else whole
                sweeps[probe.setting, mask].append(index)
        settings = [setting for setting, _ in sweeps] or [Setting("0" * self.effects.listing.width)]
        for setting in (*settings, *(Setting(each.input) for each in settings)):
            sweeps.setdefault((setting, self._whole(setting)), [])
        # The correct state of a setting is kept only until the next one is asked for.
        return dict(sorted(sweeps.items()))

    def find(self, advance: Callable[[int], None]) -> "Kills":
        judge = self.judge
        for index, probe in enumerate(judge.probes):
            if isinstance(probe, UnitaryProbe):
                # This oracle is the very comparison by which equivalent mutants were set aside.
                self.codes[:, index] = Code.FAILED
            elif judge.shots and isinstance(probe, MeasuredProbe):
                self.seeds[:, index] = [judge.seed(each, probe) for each in self._ids.to_pylist()]
        for (setting, mask), members in self._sweeps.items():
            self._sweep(setting, mask, members, advance)
        probes = [judge.probes[index] for index in self._one_by_one]
        for at, row in enumerate(self.rows.tolist() if probes else ()):
            rulings = judge.rulings(self.effects.population.mutant(row), str(self._ids[at]), probes)
            self.codes[at, self._one_by_one] = [code for code, _ in rulings]
            advance(len(probes))
        return self

    def _sweep(
        self, setting: Setting, mask: int, members: Sequence[int], advance: Callable[[int], None]
    ) -> None:
        probes = {index: self.judge.probes[index] for index in members}
        named = {
            k: each.expectation.values
            for k, each in probes.items()
            if isinstance(each, OutcomeProbe)
        }
        reference = self.effects.reference(setting, mask)
        whole = mask == self._whole(setting)
        values = np.unique(
            np.concatenate([*named.values(), reference.outcomes[: None if whole else 0]])
        )
        usual = reference.at(values)
        columns = {
            k: np.searchsorted(values, own) for k, own in named.items() if len(own) < len(values)
        }
        for batch in self.effects.outcomes(self.rows, setting, mask, values):
            at = np.searchsorted(self.rows, batch.rows)
            if whole:
                self._note_effects(at, setting, batch, usual)
            for index, probe in probes.items():
                if isinstance(probe, StateProbe):
                    self.codes[at, index] = (batch.fidelities < 1 - TOLERANCE) * Code.FAILED
                elif isinstance(probe, OverlapProbe):
                    self._decide(at, index, probe, probe.share(batch.fidelities)[:, np.newaxis])
                elif isinstance(probe, OutcomeProbe):
                    own = batch.shares[:, columns[index]] if index in columns else batch.shares
                    self._decide(at, index, probe, own)
            advance(len(at))

    def _note_effects(self, at: Integers, setting: Setting, batch: Outcomes, usual: Floats) -> None:
        distances = outside(batch.shares, usual, usual)[1]
        if not setting.basis:
            self.tvd[at] = np.maximum(self.tvd[at], distances)
            self.fidelity[at] = np.minimum(self.fidelity[at], batch.fidelities)
        if setting in self._tested:
            self.measured_tvd[at] = np.maximum(self.measured_tvd[at], distances)

    def _decide(self, at: Integers, index: int, probe: MeasuredProbe, shares: Floats) -> None:
        judge, expectation = self.judge, probe.expectation
        codes = expectation.exactly(shares)
        if judge.shots:
            visible = is_failure(codes)
            if judge.run.exact:
                codes = expectation.by_drawing(
                    shares, judge.shots, judge.level, self.seeds[at, index]
                )
                visible &= ~is_failure(codes)
            if visible.any():
                needed = judge.sharers * expectation.shots_needed(shares[visible], judge.level)
                self.shots_needed[at[visible]] = np.minimum(self.shots_needed[at[visible]], needed)
        self.codes[at, index] = codes
