"""Write the record of the main study."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from qdbench.files import write_text
from qdbench.study.records import record_of


def run(inputs: Sequence[Path], outputs: Sequence[Path], *, config: Mapping[str, Any]) -> None:
    write_text(json.dumps(record_of(config, inputs), indent=2) + "\n", outputs[0])
