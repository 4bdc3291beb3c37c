"""Write result files whole or not at all, and read them back."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa

from qdbench.errors import InputError
from qdbench.schema import FORMAT_VERSION


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """A place to write to. It becomes `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(text: str, path: Path, durable: bool = False) -> None:
    """A `durable` file also outlasts a loss of power."""
    with whole(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.write(text)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def write_csv(table: pd.DataFrame, path: Path) -> None:
    # The first rounding removes floating-point dust, which would tip a value such as 1/256.
    numbers = table.select_dtypes("float").round(10).round(7) + 0.0
    write_text(table.assign(**numbers).to_csv(index=False, lineterminator="\n"), path)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    table = table.copy(deep=False)
    table.attrs = {"format_version": FORMAT_VERSION}
    with whole(path) as partial:
        table.to_parquet(partial, index=False)


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_parquet(path)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    found = table.attrs.get("format_version")
    if found != FORMAT_VERSION:
        raise InputError(f"{path} has format version {found}; this qdbench reads {FORMAT_VERSION}")
    return table


def read_all(paths: Iterable[Path]) -> pd.DataFrame:
    tables = [read_parquet(path) for path in paths]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
