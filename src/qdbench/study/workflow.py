"""What the Snakefile needs: checked settings, file names and job parameters."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from qdbench.errors import InputError
from qdbench.executors import EXECUTORS
from qdbench.schema import STYLES
from qdbench.study import layout
from qdbench.study.config import load_config
from qdbench.study.digests import BENCHMARK_FILES, digest


class Study:
    def __init__(self, overrides: Mapping[str, Any]) -> None:
        self.config = load_config(overrides)
        self.size = EXECUTORS[self.config.backend].size
        self._lock = FileLock(Path(self.path("work/lock")).resolve(), thread_local=False)

    def claim(self) -> None:
        """Refuse a second run at the same time. Unlike Snakemake's, this lock ends with a kill."""
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"another run is writing to {Path(self.config.results).resolve()}"
            ) from None

    def path(self, name: str) -> str:
        return str(Path(self.config.results) / name)

    def shards(self, job: str, benchmark: str | None = None, style: str | None = None) -> list[str]:
        return [
            self.path(f"work/{each}/{each_style}/{job}-{shard}-of-{self.config.shards}.parquet")
            for each in ([benchmark] if benchmark else self.config.benchmarks)
            for each_style in ([style] if style else STYLES)
            for shard in range(self.config.shards)
        ]

    def shard_pattern(self, job: str, style: str = "{style}") -> str:
        return self.path(
            f"work/{{benchmark}}/{style}/{job}-{{shard}}-of-{self.config.shards}.parquet"
        )

    def per_benchmark(self, name: str) -> list[str]:
        return [self.path(f"work/{each}/{name}") for each in self.config.benchmarks]

    @property
    def tables(self) -> list[str]:
        names = [*(f"{name}.csv" for name in layout.TABLES), *layout.TYPESET_TABLES]
        return [self.path(f"tables/{name}") for name in names]

    @property
    def figures(self) -> list[str]:
        return [self.path(f"figures/{name}.png") for name in layout.FIGURES]

    @property
    def case_studies(self) -> dict[str, list[str]]:
        """The outputs of each case study. One is never committed, so a fresh clone makes all."""
        return {
            name: [
                self.path(f"work/{name}/case_study.done"),
                *(self.path(f"tables/{table}.csv") for table in outline["tables"]),
                *(self.path(f"figures/{figure}.png") for figure in outline["figures"]),
            ]
            for name in self.config.benchmarks
            if (outline := layout.case_study_outline(name))
        }

    def settings(self, *keys: str, **fixed: Any) -> Callable[[Any], str]:
        """A job's settings: its wildcards, and only the config `keys` that it uses."""

        def as_json(wildcards: Any) -> str:
            own = {key: int(value) if key == "shard" else value for key, value in wildcards.items()}
            return json.dumps({**own, **{key: getattr(self.config, key) for key in keys}, **fixed})

        return as_json

    def code(self, job: str, *benchmarks: str) -> Callable[[Any], str]:
        """The digest of the code that a job runs."""
        return lambda wildcards: digest(
            job, *benchmarks, *filter(None, [wildcards.get("benchmark")])
        )

    @property
    def record(self) -> dict[str, Any]:
        """The settings and code behind the results, wherever they are written."""
        names = self.config.benchmarks
        code = {job: digest(job, *names) for job in BENCHMARK_FILES}
        code |= {job: digest(job) for job in ("collect", "tabulate")}
        return {"config": self.config.model_dump(exclude={"results"}), "code": code}
