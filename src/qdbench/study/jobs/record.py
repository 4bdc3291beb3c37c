"""Write the record of the run: its settings, and the versions and code behind it."""

import json
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from qdbench.files import write_text
from qdbench.schema import FORMAT_VERSION
from qdbench.study.digests import library_versions


def run(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    *,
    config: Mapping[str, Any],
    code: Mapping[str, str],
) -> None:
    record = {
        "format_version": FORMAT_VERSION,
        "seed": config["seed"],
        "config": config,
        "versions": {
            "qdbench": version("qdbench"),
            "python": platform.python_version(),
            "snakemake": version("snakemake"),
            **library_versions(),
        },
        "platform": f"{platform.system()} {platform.machine()}",
        "code": code,
    }
    write_text(json.dumps(record, indent=2) + "\n", outputs[0])
