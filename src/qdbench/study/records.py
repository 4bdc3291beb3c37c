"""The record of a run: its settings, and the versions and code behind it."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from qdbench.schema import FORMAT_VERSION
from qdbench.study.digests import library_versions, program_digest, short_hash
from qdbench.study.plugins import catalog_of


def record_of(config: Mapping[str, Any], inputs: Sequence[Path], *libraries: str) -> dict[str, Any]:
    benchmarks = catalog_of(tuple(config["plugins"])).benchmarks
    names = ("qdbench", "snakemake", *libraries)
    return {
        "format_version": FORMAT_VERSION,
        "seed": config["seed"],
        "config": config,
        "versions": {
            "python": platform.python_version(),
            **{n: version(n) for n in names},
            **library_versions(),
        },
        "platform": f"{platform.system()} {platform.machine()}",
        "programs": {name: program_digest(folder) for name, folder in benchmarks.items()},
        # The name of each input holds a digest of the code and settings that made it.
        "code": short_hash([path.name for path in inputs]),
    }


def made_by(job: str, inputs: Sequence[Path]) -> list[Path]:
    return [
        path for path in inputs if path.name.startswith(f"{job}.") and path.suffix == ".parquet"
    ]
