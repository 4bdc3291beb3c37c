"""Run one job of the workflow: python -m qdbench.study JOB SETTINGS --input ... --output ..."""

import argparse
import gc
import importlib
import json
from pathlib import Path

from qdbench.study.stamps import remove_other_keys, write_stamp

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
    for path in arguments.output:
        remove_other_keys(path)
    inputs, outputs = (
        [path for path in paths if path.suffix != ".stamp"]
        for paths in (arguments.input, arguments.output)
    )
    job.run(inputs, outputs, **arguments.settings)
    for stamp in set(arguments.output) - set(outputs):
        write_stamp(stamp, outputs)
