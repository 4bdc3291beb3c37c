"""Seeds, exact tests and intervals."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Amplitudes = NDArray[np.complex128]

Z_95 = float(special.ndtri(0.975))


def derive_seed(*parts: object) -> int:
    """A seed that depends on nothing but `parts`. It has 53 bits, so JSON and floats keep it."""
    digest = hashlib.sha256("\0".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:8]) >> 11


def binomial_p_value(hits: ArrayLike, shots: int, low: ArrayLike, high: ArrayLike) -> Floats:
    """Exact p-value of `hits`, given that the true share lies between `low` and `high`."""
    hits = np.asarray(hits)
    too_few = special.bdtr(hits, shots, low)
    too_many = special.bdtrc(hits - 1, shots, high)
    sides = np.maximum(np.greater(low, 0).astype(int) + np.less(high, 1), 1)
    return np.minimum(1.0, sides * np.minimum(too_few, too_many))


def fisher_p_value(first: int, second: int, shots: int) -> float:
    """Two-sided exact p-value for equal shares in two samples of `shots` each."""
    total = first + second
    splits = np.arange(max(0, total - shots), min(first, second) + 1)
    log_weights = _log_choose(shots, splits) + _log_choose(shots, total - splits)
    return min(1.0, 2 * float(np.exp(log_weights - _log_choose(2 * shots, total)).sum()))


def _log_choose(n: int, k: Integers | int) -> Floats:
    return -np.log1p(n) - special.betaln(n - k + 1, k + 1)


def wilson_interval(rate: float, trials: float) -> tuple[float, float]:
    """The 95% Wilson interval. `trials` may be fractional."""
    spread = Z_95**2 / trials
    centre = (rate + spread / 2) / (1 + spread)
    half = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))


def site_rate(shares: Sequence[Floats]) -> tuple[float, float, float]:
    """The mean over benchmarks of the mean over sites, and its 95% interval.

    `shares` holds the caught share of each site, one array per benchmark. The interval uses
    Kish's effective sample size, since the sites of a small benchmark weigh more.
    """
    rate = float(np.mean([sites.mean() for sites in shares]))
    effective_sites = len(shares) ** 2 / sum(1 / len(sites) for sites in shares)
    return rate, *wilson_interval(rate, effective_sites)
