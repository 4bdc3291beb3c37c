"""`qdbench bugs`: browse the study's mutants."""

import argparse
import json
import shlex
from pathlib import Path
from typing import Any

import pandas as pd
from tabulate import tabulate

from qdbench.errors import InputError
from qdbench.files import read_parquet
from qdbench.mutants.census import counted
from qdbench.schema import BUG_TYPES, EFFECTS, MAIN_RUN, STYLES
from qdbench.study.checkout import check_out

LISTED = ["id", "style", "bug_type", "operator", "effect", "site", "duplicate_of", "named_bug"]
FILTERS = {
    "benchmark": None,
    "style": STYLES,
    "bug_type": BUG_TYPES,
    "operator": None,
    "effect": EFFECTS,
}


def register(commands: Any) -> None:
    parser = commands.add_parser("bugs", help="browse the study's mutants", description=__doc__)
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--results", type=Path, default=Path("results"), metavar="DIR", help="default: results"
    )
    common.add_argument("--json", action="store_true", help="print one JSON object")
    one = argparse.ArgumentParser(add_help=False, parents=[common])
    one.add_argument("id", metavar="ID", help="a mutant's id, or the name of a bug of the paper")

    listing = actions.add_parser("list", parents=[common], help="list mutants")
    for column, choices in FILTERS.items():
        listing.add_argument(f"--{column.replace('_', '-')}", choices=choices)
    listing.add_argument("--counted", action="store_true", help="only those behind the rates")
    listing.add_argument("--named", action="store_true", help="only those that the paper names")
    listing.set_defaults(run=run_list)
    show = actions.add_parser("show", parents=[one], help="print a mutant's diff and verdicts")
    show.set_defaults(run=run_show)
    checkout = actions.add_parser("checkout", parents=[one], help="write a runnable buggy copy")
    checkout.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    checkout.set_defaults(run=run_checkout)


def run_list(arguments: argparse.Namespace) -> int:
    chosen = mutants = _read(arguments.results, "mutants")
    for column, choices in FILTERS.items():
        if (value := getattr(arguments, column)) is not None:
            known = choices or sorted(set(mutants[column]))
            if value not in known:
                raise InputError(f"no {column} {value!r} in these results: {', '.join(known)}")
            chosen = chosen[chosen[column] == value]
    chosen = counted(chosen) if arguments.counted else chosen
    chosen = chosen[chosen["named_bug"].notna()] if arguments.named else chosen
    if arguments.json:
        print(json.dumps({"mutants": _records(chosen.drop(columns="diff"))}))
    else:
        print(_plain(chosen[LISTED]))
    return 0


def run_show(arguments: argparse.Namespace) -> int:
    mutant = _find(arguments)
    verdicts = _read(arguments.results, "verdicts")
    judged_as = mutant["duplicate_of"] or mutant["id"]
    verdicts = verdicts[(verdicts["mutant_id"] == judged_as) & (verdicts["run"] == MAIN_RUN)]
    if arguments.json:
        print(json.dumps({**mutant, "verdicts": _records(verdicts)}))
        return 0
    diff = mutant.pop("diff")
    for column, value in mutant.items():
        if value is not None:
            print(f"{column:<15}{value}")
    if len(verdicts):
        print(f"\n{_plain(verdicts[['defense', 'verdict', 'check']])}")
    print(f"\n{diff}", end="")
    return 0


def run_checkout(arguments: argparse.Namespace) -> int:
    mutant = _find(arguments)
    script = check_out(mutant["benchmark"], mutant["style"], mutant["id"], arguments.folder)
    written = {"id": mutant["id"], "script": str(script)}
    command = shlex.join(["python", str(script)])
    print(json.dumps(written) if arguments.json else f"Run {mutant['id']} with: {command}")
    return 0


def _read(results: Path, name: str) -> pd.DataFrame:
    path = results / f"{name}.parquet"
    if not path.is_file():
        raise InputError(f"{path} does not exist: run the study first, or give --results DIR")
    return read_parquet(path)


def _find(arguments: argparse.Namespace) -> dict[str, Any]:
    mutants = _read(arguments.results, "mutants")
    found = mutants[mutants[["id", "named_bug"]].isin([arguments.id]).any(axis="columns")]
    if found.empty:
        raise InputError(
            f"no mutant {arguments.id!r} in {arguments.results}: see `qdbench bugs list`"
        )
    return _records(found)[0]


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records"))


def _plain(table: pd.DataFrame) -> str:
    return tabulate(
        table.fillna("").to_numpy(), list(table.columns), "plain", disable_numparse=True
    )
