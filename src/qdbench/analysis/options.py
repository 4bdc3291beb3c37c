"""How tests are run. The options mean the same for every command and function."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypedDict

from qdbench.errors import InputError
from qdbench.executors import executor_named

DEFAULT_SHOTS = 1000
MAX_SHOTS = 10_000_000


class Options(TypedDict, total=False):
    backend: str
    shots: int | None
    alpha: float
    seed: int


@dataclass(frozen=True, kw_only=True)
class Run:
    backend: str = "exact"
    #: In total for a circuit, shared among its tests. None decides from the probabilities.
    shots: int | None = None
    #: Likewise: the chance that a correct circuit fails some test.
    alpha: float = 0.01
    seed: int = 1

    def __post_init__(self) -> None:
        if self.shots is None and not self.exact:
            object.__setattr__(self, "shots", DEFAULT_SHOTS)
        if self.shots is not None and not (_is_whole(self.shots) and 1 <= self.shots <= MAX_SHOTS):
            raise InputError(
                f"shots must be a whole number from 1 to {MAX_SHOTS:,}: {self.shots!r}"
            )
        if not (isinstance(self.alpha, Real) and 0 < self.alpha < 1):
            raise InputError(f"alpha must lie between 0 and 1, not {self.alpha!r}")
        if not (_is_whole(self.seed) and self.seed >= 0):
            raise InputError(f"the seed must be a whole number from 0, not {self.seed!r}")
        executor_named(self.backend)

    @property
    def exact(self) -> bool:
        return self.backend == "exact"


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
