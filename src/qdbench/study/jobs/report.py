"""Draw the figures, and write the report."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qdbench.files import read_parquet, whole, write_text
from qdbench.mutants.named import named_bugs
from qdbench.report import figures
from qdbench.report.study import study_report
from qdbench.report.style import house_style, save_png
from qdbench.study.layout import BUGS, case_study_outline


def run(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    files = {path.name: path for path in (*inputs, *outputs)}
    # A bit string such as 0011 must stay text.
    tables = {
        path.stem: pd.read_csv(path, dtype={"assignment": str})
        for path in inputs
        if path.suffix == ".csv"
    }
    with house_style():
        for path in (path for path in outputs if path.suffix == ".png"):
            with whole(path) as partial:
                save_png(getattr(figures, path.stem)(tables), partial)
    record = json.loads(files["record.json"].read_text(encoding="utf-8"))
    page = study_report(
        tables=tables,
        images={path.stem: path.read_bytes() for path in files.values() if path.suffix == ".png"},
        mutants=read_parquet(files["mutants.parquet"]),
        case_studies=list(filter(None, map(case_study_outline, record["config"]["benchmarks"]))),
        named=named_bugs(BUGS),
        record=record,
    )
    write_text(page, files["report.html"])
