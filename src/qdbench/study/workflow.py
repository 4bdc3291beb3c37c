"""What the Snakefile needs: checked settings, file names and job parameters.

Each job's key is a digest of its settings, its code and the keys of the jobs that feed it. The key
is in the name of an output, so the results folder alone tells what is up to date.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from qdbench.errors import InputError
from qdbench.schema import STYLES
from qdbench.study import layout
from qdbench.study.config import load_config
from qdbench.study.digests import BENCHMARK_FILES, digest, short_hash
from qdbench.study.stamps import STAMPS, remove_outdated

SETTINGS = {
    "label": ("shards", "sample", "size", "sample_seed"),
    "detect": ("shards", "backend", "shots", "shot_curve", "alpha", "seed"),
    "prevent": ("shards", "size"),
    "false_alarms": ("backend", "shots", "alpha", "seed", "false_alarm_runs"),
    "cross_validate": ("seed",),
    "tabulate": ("seed",),
    "record": ("config", "code"),
}
FED_BY = {
    "detect": ("label",),
    "prevent": ("label",),
    "collect": ("detect", "prevent"),
    "tabulate": ("collect", "false_alarms", "cross_validate"),
    "record": ("collect",),
    "report": ("tabulate", "record", "case_study"),
}
FINAL_JOBS = ("collect", "record", "tabulate", "report")


def claim(results: Path) -> BaseFileLock:
    """Refuse a second run at the same time. Unlike Snakemake's, this lock ends with a kill."""
    lock = FileLock(results.resolve() / "work" / "lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing to {results.resolve()}") from None
    return lock


class Study:
    def __init__(self, overrides: Mapping[str, Any]) -> None:
        self.config = config = load_config(overrides)
        code = {job: digest(job, *config.benchmarks) for job in BENCHMARK_FILES}
        self._values = {
            **config.model_dump(),
            "size": "full" if config.backend == "exact" else "small",
            # Labels depend on the seed only through a sample.
            "sample_seed": config.seed if config.sample else 0,
            "config": config.model_dump(exclude={"results"}),
            "code": code | {job: digest(job) for job in ("collect", "tabulate")},
        }

    def claim(self) -> None:
        self._lock = claim(Path(self.config.results))

    def tidy(self) -> None:
        """Beside new verdicts, leave no table, figure or report of other settings."""
        if Path(self.stamp("collect")).exists():
            current = [
                *map(self.stamp, FINAL_JOBS),
                *(own[-1] for own in self.case_studies.values()),
            ]
            remove_outdated(
                Path(self.config.results).resolve(), {Path(each).name for each in current}
            )

    def key(self, job: str, benchmark: str | None = None) -> str:
        names = [benchmark] if benchmark else self.config.benchmarks
        if job in FINAL_JOBS or benchmark:
            feeding = [self.key(each, benchmark) for each in FED_BY.get(job, ())]
            code = digest(job, *names) if job in BENCHMARK_FILES else digest(job)
            return short_hash((self._settings(job), code, feeding))
        return short_hash([(name, self.key(job, name)) for name in names])

    def _settings(self, job: str) -> dict[str, Any]:
        return {name: self._values[name] for name in SETTINGS.get(job, ())}

    def settings(self, job: str, **fixed: Any) -> Callable[[Any], str]:
        """A job's arguments: its wildcards, and only the settings that it uses."""

        def as_json(wildcards: Any) -> str:
            own = {k: int(v) if k == "shard" else v for k, v in wildcards.items() if k != "key"}
            return json.dumps(own | self._settings(job) | fixed)

        return as_json

    def path(self, name: str) -> str:
        return str(Path(self.config.results) / name)

    def stamp(self, job: str, benchmark: str | None = None) -> str:
        """The output that carries the key of a job whose other outputs have fixed names."""
        name = f"{job}-{benchmark}" if benchmark else job
        return self.path(f"{STAMPS}/{name}.{self.key(job, benchmark)}.stamp")

    def shard_pattern(self, job: str, style: str = "{style}") -> str:
        return self.path(f"work/{{benchmark}}/{style}/{job}-{{shard}}.{{key}}.parquet")

    def shards(self, job: str, benchmark: str | None = None, style: str | None = None) -> list[str]:
        return [
            self.shard_pattern(job, each_style).format(
                benchmark=each, shard=shard, key=self.key(job, each)
            )
            for each in ([benchmark] if benchmark else self.config.benchmarks)
            for each_style in ([style] if style else STYLES)
            for shard in range(self.config.shards)
        ]

    def benchmark_pattern(self, job: str) -> str:
        return self.path(f"work/{{benchmark}}/{job}.{{key}}.parquet")

    def per_benchmark(self, job: str) -> list[str]:
        return [
            self.benchmark_pattern(job).format(benchmark=each, key=self.key(job, each))
            for each in self.config.benchmarks
        ]

    def outputs(self, job: str) -> list[str]:
        """What one of the final jobs writes. Its stamp is last."""
        tables = [*(f"{name}.csv" for name in layout.TABLES), *layout.TYPESET_TABLES]
        names = {
            "collect": ["mutants.parquet", "verdicts.parquet"],
            "record": ["record.json"],
            "tabulate": [f"tables/{name}" for name in tables],
            "report": ["report.html", *(f"figures/{name}.png" for name in layout.FIGURES)],
        }
        return [*map(self.path, names[job]), self.stamp(job)]

    @property
    def case_studies(self) -> dict[str, list[str]]:
        """The outputs of each case study. No stamp is committed, so a fresh clone makes all."""
        return {
            name: [
                *(self.path(f"tables/{table}.csv") for table in outline["tables"]),
                *(self.path(f"figures/{figure}.png") for figure in outline["figures"]),
                self.stamp("case_study", name),
            ]
            for name in self.config.benchmarks
            if (outline := layout.case_study_outline(name))
        }
