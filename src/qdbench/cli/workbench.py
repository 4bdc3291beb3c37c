"""`qdbench serve` and `qdbench report`."""

import argparse
import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

from qdbench.api.pdf import pdf_of_folder
from qdbench.errors import InputError
from qdbench.files import require_replaceable_pdf, write_bytes


def register(commands: Any) -> None:
    data = argparse.ArgumentParser(add_help=False)
    data.add_argument(
        "--data",
        type=Path,
        default=Path("qdbench-data"),
        metavar="DIR",
        help="the workbench's folder; default: qdbench-data",
    )
    serve = commands.add_parser(
        "serve", parents=[data], help="open the test workbench in a browser"
    )
    serve.add_argument(
        "--port", type=int, default=8750, metavar="N", help="default: 8750; 0 takes a free one"
    )
    serve.add_argument(
        "--results",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="the study's; default: results",
    )
    serve.set_defaults(run=run_serve)
    report = commands.add_parser("report", parents=[data], help="write a run's report as a PDF")
    report.add_argument(
        "source",
        metavar="RUN",
        help="a run's number in the workbench, or a folder from `mutate --out`",
    )
    report.add_argument("--out", required=True, type=Path, metavar="FILE")
    report.set_defaults(run=run_report)


def _web(module: str) -> ModuleType:
    try:
        return importlib.import_module(f"qdbench.web.{module}")
    except ImportError:
        raise InputError("the workbench needs the extra: pip install 'qdbench[web]'") from None


def run_serve(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.port < 2**16:
        raise InputError(f"--port cannot be {arguments.port}")
    _web("app").serve(arguments.data, arguments.results, arguments.port)
    return 0


def run_report(arguments: argparse.Namespace) -> int:
    require_replaceable_pdf(arguments.out)
    if arguments.source.isdecimal() and not Path(arguments.source).is_dir():
        content = _web("runs").pdf_of_run(arguments.data, int(arguments.source))
    else:
        content = pdf_of_folder(Path(arguments.source))
    write_bytes(content, arguments.out)
    print(arguments.out)
    return 0
