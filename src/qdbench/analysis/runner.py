"""The one place where checks get their shots, their share of alpha and their seeds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qdbench.defenses.catalog import Defense
from qdbench.defenses.checks import Check, Subject
from qdbench.errors import describe
from qdbench.executors import Executor
from qdbench.schema import VerdictName
from qdbench.stats import Integers, derive_seed


@dataclass
class Verdict:
    verdict: VerdictName
    #: The shots given to checks. It is below the budget where a rule wants a fixed number.
    shots: int = 0
    #: The first check that fired, or what went wrong.
    check: str | None = None
    needs: str | None = None


@dataclass(frozen=True)
class Runner:
    executor: Executor
    alpha: float

    def judge(
        self,
        defense: Defense,
        subject: Subject,
        budgets: Sequence[int],
        seed: int,
        *,
        independent: bool = False,
    ) -> list[Verdict]:
        """One verdict for each total number of shots in `budgets`.

        The runs read the same stream of shots from its start, so that they differ in budget
        only. With `independent`, each reads a stretch of its own.
        """
        checks: list[Check] = []
        failure = None
        try:
            for check in defense(subject):
                checks.append(check)
        except Exception as error:  # a mutant can break a defense in any way
            failure = describe(error)
        if not checks:
            return [Verdict("error" if failure else "not_applicable", 0, failure) for _ in budgets]

        order = np.random.default_rng(seed).permutation(len(checks))
        plans = {budget: share_shots(checks, budget, order) for budget in set(budgets)}
        shots = np.array([plans[budget] for budget in budgets])
        starts = shots.cumsum(axis=0) - shots if independent else np.zeros_like(shots)
        statistical = np.array([check.rule.statistical for check in checks])
        levels = self.alpha / np.maximum(1, (shots > 0) @ statistical.astype(int))
        totals = shots @ [len(check.circuits) for check in checks]
        verdicts = [
            Verdict("error" if failure else "missed" if total else "inconclusive", total, failure)
            for total in totals.tolist()
        ]

        undecided = np.ones(len(budgets), dtype=bool)
        for index, check in enumerate(checks):
            runs = np.flatnonzero(undecided & (shots[:, index] > 0)).tolist()
            if not runs:
                continue
            ends = starts[:, index] + shots[:, index]
            try:
                streams = self._sample(check, int(ends[runs].max()), derive_seed(seed, index))
                for run in runs:
                    samples = (stream[starts[run, index] : ends[run]] for stream in streams)
                    if check.rule.p_value(*samples) <= levels[run]:
                        undecided[run] = False
                        verdicts[run] = Verdict(
                            "caught", verdicts[run].shots, check.name, check.needs
                        )
            except Exception as error:
                for run in filter(undecided.__getitem__, runs):
                    cause = f"{check.name}: {describe(error)}"
                    verdicts[run] = Verdict("error", verdicts[run].shots, cause)
        return verdicts

    def _sample(self, check: Check, shots: int, seed: int) -> list[Integers]:
        return [
            self.executor.sample(each() if callable(each) else each, shots, derive_seed(seed, n))
            for n, each in enumerate(check.circuits)
        ]


def share_shots(checks: Sequence[Check], budget: int, order: Integers) -> list[int]:
    """Shots for each circuit of each check, in equal shares per check and within `budget`.

    Where the budget cannot serve every check, those early in `order` get it.
    """
    shots = [0] * len(checks)
    for index in order:
        least = checks[index].rule.fixed_shots or 1
        if least * len(checks[index].circuits) <= budget:
            shots[index] = least
            budget -= least * len(checks[index].circuits)
    flexible = [index for index in order if shots[index] and not checks[index].rule.fixed_shots]
    for index, waiting in zip(flexible, itertools.count(len(flexible), -1), strict=False):
        extra = budget // waiting // len(checks[index].circuits)
        shots[index] += extra
        budget -= extra * len(checks[index].circuits)
    return shots
