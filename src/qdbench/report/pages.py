"""What all HTML reports share. Every value is escaped."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def render(template: str, filters: Mapping[str, Callable[..., Any]] = {}, /, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("qdbench.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        filters,
        html_table=html_table,
        thousands="{:,}".format,
        as_json=functools.partial(json.dumps, indent=2),
    )
    return environment.get_template(template).render(**values)


def html_table(table: pd.DataFrame) -> Markup:
    """pandas escapes every cell."""
    return Markup(table.to_html(index=False, border=0, na_rep="", float_format="{:.7g}".format))
