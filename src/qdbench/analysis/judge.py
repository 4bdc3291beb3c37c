"""Give a suite of tests its shots, its alpha and its seeds, and put it to circuits."""

from collections.abc import Iterable, Sequence

import numpy as np

from qdbench.analysis.findings import Finding, expected_of, finding, measured_finding
from qdbench.analysis.options import Run
from qdbench.circuits.listing import Listing
from qdbench.defenses.expectations import Code
from qdbench.defenses.probes import FunctionProbe, MeasuredProbe, Probe, RelationProbe
from qdbench.errors import InputError
from qdbench.executors import executor_named
from qdbench.executors.exact import drawn
from qdbench.simulate.exact import Distribution
from qdbench.stats import derive_seed

Ruling = tuple[Code, Finding]


class Judge:
    def __init__(self, probes: Sequence[Probe], run: Run) -> None:
        self.probes, self.run = probes, run
        measured = [probe for probe in probes if isinstance(probe, MeasuredProbe)]
        #: The number of tests that share the shots.
        self.sharers = max(1, len(measured))
        #: For each of those tests. 0 decides from the probabilities.
        self.shots = (run.shots or 0) // self.sharers
        self.level = run.alpha / max(1, sum(probe.expectation.statistical for probe in measured))
        if run.shots and not self.shots:
            raise InputError(
                f"{run.shots:,} shots are too few: they are shared by {len(measured):,} tests"
            )
        for probe in () if run.exact else probes:
            if not isinstance(probe, MeasuredProbe | FunctionProbe):
                raise InputError(f"`{probe.name}` reads the state, so it needs the exact backend")
        self._executor = executor_named(run.backend)

    def seed(self, subject: str, probe: Probe) -> int:
        return derive_seed(self.run.seed, subject, probe.name)

    def findings(self, listing: Listing) -> list[Finding]:
        return [found for _, found in self.rulings(listing, listing.digest, self.probes)]

    def rulings(self, listing: Listing, subject: str, probes: Iterable[Probe]) -> list[Ruling]:
        """`subject` names the circuit, for its seeds."""
        return [self._ruling(listing, subject, probe) for probe in probes]

    def _ruling(self, listing: Listing, subject: str, probe: Probe) -> Ruling:
        if not isinstance(probe, MeasuredProbe):
            code, observed = probe.decide(listing)
            return code, finding(probe.name, code, probe.expected, observed)
        if isinstance(probe, RelationProbe) and not listing.is_unitary:
            code, observed = Code.NOT_APPLICABLE, "the circuit cannot be undone"
            return code, finding(probe.name, code, expected_of(probe), observed)
        found, expectation = self._outcomes(listing, subject, probe), probe.expectation
        shares = found.masked(expectation.mask).at(expectation.values)[np.newaxis]
        if self.shots:
            counts = np.rint(shares * self.shots).astype(np.int64)
            code = Code(expectation.by_counts(counts, self.shots, self.level)[0])
        else:
            code = Code(expectation.exactly(shares)[0])
        return code, measured_finding(probe, code, found, self.shots)

    def _outcomes(self, listing: Listing, subject: str, probe: MeasuredProbe) -> Distribution:
        if not self.shots:
            return probe.distribution(listing)
        seed = self.seed(subject, probe)
        if self.run.exact:
            return Distribution.of_shots(drawn(probe.distribution(listing), self.shots, seed))
        return Distribution.of_shots(
            self._executor.sample(probe.circuit(listing), self.shots, seed)
        )
