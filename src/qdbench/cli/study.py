"""`qdbench study`: the workflow, from any folder."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from qdbench.cli.common import NO_VERDICT
from qdbench.errors import InputError
from qdbench.study.config import load_config, require_target
from qdbench.study.layout import ROOT
from qdbench.study.workflow import claim

FOLDERS = ("noise", "compare", "corpus")
TARGETS = ("all", "case_studies", "mutants", "tables", *FOLDERS, "dataset")


def register(commands: Any) -> None:
    parser = commands.add_parser("study", help="run the study", description=__doc__)
    parser.add_argument("target", nargs="?", default="all", choices=TARGETS, help="default: all")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where results go")
    parser.add_argument("--cores", type=int, metavar="N", help="default: all of them")
    parser.add_argument(
        "--config", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="settings"
    )
    parser.add_argument("--profile", help="slurm, or the folder of a Snakemake profile")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    overrides = dict(map(_setting, arguments.config))
    if "results" in overrides:
        raise InputError("config key 'results' is set by --out")
    config = load_config({**overrides, "results": "."})
    if arguments.cores is not None and arguments.cores < 1:
        raise InputError(f"--cores must be at least 1, not {arguments.cores}")
    require_target(arguments.target, config)
    arguments.out.mkdir(parents=True, exist_ok=True)
    # The Snakefile would refuse too, but its exit code would be lost among Snakemake's.
    claim(arguments.out).release()
    command = [
        *(sys.executable, "-P", "-m", "snakemake", arguments.target),
        *("--snakefile", str(ROOT / "Snakefile")),
        *("--workflow-profile", str(ROOT / "profiles" / "default")),
        *("--cores", str(arguments.cores or "all")),
        *(("--profile", str(_profile(arguments.profile))) if arguments.profile else ()),
        "--config",
        *(
            f"{key}={_written(value)}"
            for key, value in config.model_dump(include={*overrides, "results"}).items()
        ),
    ]
    # Progress belongs on stderr.
    finished = subprocess.run(command, cwd=arguments.out, stdout=sys.stderr, check=False)
    if finished.returncode:
        return NO_VERDICT
    folder = {"all": ".", **{name: name for name in FOLDERS}}.get(arguments.target)
    report = str(arguments.out / folder / "report.html") if folder else None
    written = {"results": str(arguments.out), "report": report}
    print(json.dumps(written) if arguments.json else report or arguments.out)
    return 0


def _profile(name: str) -> Path:
    for folder in (Path(name), ROOT / "profiles" / name):
        if (folder / "config.yaml").is_file():
            return folder.resolve()
    raise InputError(f"the profile {name} has no config.yaml")


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--config takes KEY=VALUE, not {text!r}")
    try:
        return key, yaml.load(value, yaml.BaseLoader)
    except yaml.YAMLError:
        raise InputError(f"config key {key!r} cannot be {value!r}: it is not valid YAML") from None


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
