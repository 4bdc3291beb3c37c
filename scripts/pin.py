"""Resolve the newest allowed versions and pin them, by name and number, in pyproject.toml."""

import re
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PINS = re.compile(r"constraint-dependencies = \[.*?^\]", re.DOTALL | re.MULTILINE)
EXPORT = "uv export --upgrade --all-extras --no-hashes --no-emit-project --no-annotate --no-header"


def write_pins(text: str, pins: list[str]) -> None:
    lines = "".join(f'    "{pin}",\n' for pin in pins)
    PROJECT.write_text(PINS.sub(f"constraint-dependencies = [\n{lines}]", text))


if __name__ == "__main__":
    original = PROJECT.read_text()
    write_pins(original, [])
    try:
        resolved = subprocess.check_output(EXPORT.split(), cwd=PROJECT.parent, text=True)
    finally:
        PROJECT.write_text(original)
    write_pins(original, resolved.splitlines())
