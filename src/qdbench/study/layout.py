"""Where the study's own files are, and what it writes."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the study inside the package; a checkout has it at its top.
ROOT = PACKAGE / "_study" if (PACKAGE / "_study").is_dir() else PACKAGE.parents[1]
BENCHMARKS = ROOT / "benchmarks"
BUGS = ROOT / "bugs"
REAL_BUGS = BUGS / "real"

TABLES = (
    "defense_vs_bug",
    "baselines",
    "overall",
    "by_benchmark",
    "by_effect",
    "by_role",
    "detection_vs_shots",
    "style_comparison",
    "dirty_ancillas",
    "mutant_counts",
    "disagreements",
    "named_bugs",
    "interval_coverage",
    "false_alarms",
    "false_alarms_by_program",
    "cross_validation",
)
TYPESET_TABLES = ("defense_vs_bug.md", "defense_vs_bug.tex")
FIGURES = (
    "defense_vs_bug",
    "by_benchmark",
    "by_effect",
    "detection_vs_shots",
    "style_comparison",
    "false_alarms",
)


NOISE_TABLES = (
    *(
        "defense_vs_bug",
        "overall",
        "conclusive_checks",
        "false_alarms",
        "sequential",
        "noise_strength",
    ),
    *("oracle_detection", "oracle_false_alarms", "oracle_by_circuit"),
)
NOISE_FIGURES = ("defense_vs_bug", "oracle", "sequential", "noise_strength")
COMPARE_TABLES = (
    *("leaderboard", "paired_tests", "unique_catches", "cheapest_combinations", "localisation"),
    *("defense_vs_bug", "baselines", "table_differences", "by_benchmark", "false_alarms", "errors"),
    *("real_bugs", "real_bug_rates"),
)
COMPARE_FIGURES = ("leaderboard", "paired_tests", "defense_vs_bug", "real_bugs")
CORPUS_TABLES = ("by_operator", "by_gate", "by_position", "by_algorithm", "by_width", "circuits")
CORPUS_FIGURES = ("survival", "shots_needed")


def case_study_outline(folder: Path) -> dict[str, Any] | None:
    """The title, text, tables and figures of a benchmark's case study, if it has one."""
    path = folder / "case_study.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8")) if path.is_file() else None


def benchmark_data(folder: Path) -> list[Path]:
    """The data files that a benchmark's code may read."""
    return sorted(path for kind in ("json", "csv") for path in folder.glob(f"*.{kind}"))
