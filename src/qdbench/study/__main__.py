"""Run one job of the workflow: python -m qdbench.study JOB SETTINGS --input ... --output ..."""

import argparse
import gc
import importlib
import json
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job")
    parser.add_argument("settings", type=json.loads)
    parser.add_argument("--input", nargs="*", type=Path, default=[])
    parser.add_argument("--output", nargs="+", type=Path, required=True)
    arguments = parser.parse_args()
    job = importlib.import_module(f"qdbench.study.jobs.{arguments.job}")
    # The collector would otherwise walk every imported library again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    job.run(arguments.input, arguments.output, **arguments.settings)
