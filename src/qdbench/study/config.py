"""The schema of pipeline/config.yaml, which holds the defaults."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from qdbench.errors import InputError
from qdbench.study.layout import ROOT, benchmark_names

MAX_SHOTS = 1_000_000


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    # Snakemake reads 1e3 as a number, and so must the command.
    return float(value) if isinstance(value, str) and re.fullmatch(r"[\d.]+e\d+", value) else value


def _as_list(value: Any) -> Any:
    """`a,b` and a lone value mean the same as `[a,b]` and `[a]`."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int) else value


def _known_benchmark(name: str) -> str:
    if name not in benchmark_names():
        raise ValueError(f"the benchmarks are {', '.join(benchmark_names())}")
    return name


Whole = Annotated[int, BeforeValidator(_as_number)]
Shots = Annotated[Whole, Field(ge=1, le=MAX_SHOTS)]
NonEmptySet = (
    BeforeValidator(_as_list),
    Field(min_length=1),
    AfterValidator(lambda v: sorted({*v})),
)


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    benchmarks: Annotated[list[Annotated[str, AfterValidator(_known_benchmark)]], *NonEmptySet]
    shots: Shots
    seed: Annotated[Whole, Field(ge=0)]
    alpha: Annotated[float, BeforeValidator(_as_number), Field(gt=0, lt=1)]
    backend: Literal["exact", "aer"]
    shot_curve: Annotated[list[Shots], *NonEmptySet]
    false_alarm_runs: Annotated[Whole, Field(ge=1, le=1_000_000)]
    sample: Annotated[Whole, Field(ge=0)]
    shards: Annotated[Whole, Field(ge=1, le=1000)]
    results: Annotated[str, Field(min_length=1, pattern=r"^[^{}]*$")]


def load_config(overrides: Mapping[str, Any]) -> Config:
    defaults = yaml.safe_load((ROOT / "pipeline" / "config.yaml").read_text(encoding="utf-8"))
    try:
        return Config(**{**defaults, **overrides})
    except ValidationError as invalid:
        raise InputError("; ".join(map(_explained, invalid.errors()))) from None


def _explained(error: Any) -> str:
    key = error["loc"][0]
    if error["type"] == "extra_forbidden":
        return f"unknown config key {key!r}: the keys are {', '.join(Config.model_fields)}"
    reason = error["msg"].removeprefix("Value error, ")
    return f"config key {key!r} cannot be {error['input']!r}: {reason[0].lower()}{reason[1:]}"
