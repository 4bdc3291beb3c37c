"""Files named NAME.KEY.SUFFIX, by which a results folder tells what made it.

A stamp is such a file. It lists the outputs of its job, whose own names are fixed.
"""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

STAMPS = "work/stamps"


def remove_other_keys(output: Path) -> None:
    if found := re.fullmatch(r"(.+)\.[0-9a-f]{16}(\.\w+)", output.name):
        for other in output.parent.glob(f"{found[1]}.{'?' * 16}{found[2]}"):
            other.unlink()


def write_stamp(stamp: Path, outputs: Sequence[Path]) -> None:
    names = (os.path.relpath(path, stamp.parent) for path in outputs)
    stamp.write_text("\n".join(names), encoding="utf-8")


def remove_outdated(results: Path, jobs: Collection[str], current: Collection[str]) -> None:
    """Remove each stamp of `jobs` that is not `current`, with the files that it lists."""
    folder = results / STAMPS
    for stamp in folder.glob("*.stamp"):
        if re.split(r"[-.]", stamp.name)[0] in jobs and stamp.name not in current:
            for name in stamp.read_text(encoding="utf-8").splitlines():
                if (path := (folder / name).resolve()).is_relative_to(results):
                    path.unlink(missing_ok=True)
            stamp.unlink()
