"""A run's report as a PDF. ReportLab reads markup in paragraphs, so all text is escaped."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import matplotlib
import pandas as pd
from reportlab.graphics import shapes
from reportlab.lib import colors
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.platypus import (
    CondPageBreak,
    KeepTogether,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from qdbench.report.drawing import INK, Diagram
from qdbench.report.mutation import Summary
from qdbench.report.style import label

WIDTH, ROOM_FOR_A_HEADING = 500, 110
MOST_ROWS, MOST_CHARTS, MOST_BARS, LONGEST_CELL = 300, 24, 16, 400
FONTS = {"Sans": "DejaVuSans.ttf", "Bold": "DejaVuSans-Bold.ttf", "Mono": "DejaVuSansMono.ttf"}
STYLES = {
    "title": ParagraphStyle("title", fontName="Bold", fontSize=17, leading=22, spaceAfter=8),
    "heading": ParagraphStyle(
        "heading", fontName="Bold", fontSize=12, leading=16, spaceBefore=14, spaceAfter=5
    ),
    "body": ParagraphStyle("body", fontName="Sans", fontSize=9.5, leading=13, spaceAfter=4),
    "cell": ParagraphStyle("cell", fontName="Sans", fontSize=7.5, leading=9.5),
}


def pdf_report(
    title: str,
    record: Mapping[str, Any],
    summary: Summary | None = None,
    diagram: Diagram | None = None,
) -> bytes:
    """`record` is that of a mutation result, which has a `summary`, or of a run of tests."""
    for name, font in FONTS.items():
        pdfmetrics.registerFont(
            ttfonts.TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", font))
        )
    story = [_text(title, "title")]
    if diagram:
        story += [_drawn(diagram), _text(diagram.note)]
    story += _of_mutation(summary) if summary else _of_tests(record)
    facts = {
        name: record[name]
        for name in ("backend", "shots", "alpha", "seed")
        if record.get(name) is not None
    }
    facts |= record.get("versions", {})
    story += [
        _text("Record", "heading"),
        _text(", ".join(f"{name} {value}" for name, value in facts.items())),
    ]
    file = io.BytesIO()
    SimpleDocTemplate(
        file,
        title=title,
        leftMargin=42,
        rightMargin=42,
        topMargin=48,
        bottomMargin=48,
        invariant=True,
    ).build(story)
    return file.getvalue()


def _text(text: object, style: str = "body") -> Paragraph:
    return Paragraph(
        escape("".join(each if each.isprintable() else " " for each in str(text))), STYLES[style]
    )


def _table(
    title: str, table: pd.DataFrame, shares: Sequence[float], total: int = 0
) -> Iterator[Any]:
    total = max(total, len(table))
    yield CondPageBreak(ROOM_FOR_A_HEADING)
    yield _text(
        title + (f" (first {MOST_ROWS} of {total:,})" if total > MOST_ROWS else ""), "heading"
    )
    rows = [list(table.columns), *table.head(MOST_ROWS).astype(object).to_numpy()]
    cells = [[_text(_cell(each), "cell") for each in row] for row in rows]
    style = [
        ("BACKGROUND", (0, 0), (-1, 0), colors.HexColor("#e3eefa")),
        ("LINEBELOW", (0, 0), (-1, -1), 0.25, colors.HexColor("#c9d1d9")),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ]
    yield Table(cells, [WIDTH * each / sum(shares) for each in shares], style=style, repeatRows=1)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return f"{value:,}" if isinstance(value, int) else str(value)[:LONGEST_CELL]


def _of_mutation(summary: Summary) -> Iterator[Any]:
    yield _text(f"{summary.headline}. {summary.left_out} {summary.conditions}")
    yield from _table("Tests", summary.by_test(), [1, 4, 1.3, 1.3, 5, 4])
    operators = summary.by_operator()
    operators["operator"] = operators["operator"].map(label)
    yield from _table("By operator", operators, [2, 1, 1, 1])
    living, alive = summary.living(MOST_ROWS)
    if alive:
        yield from _table("Why mutants lived", summary.by_reason(), [2, 1, 5])
        shown = living.drop(columns="id").rename(columns={"tvd": "distance"})
        yield from _table(
            "Not killed, the largest effects first", shown, [1.5, 1.2, 6, 4, 2, 2], alive
        )
    matrix = summary.matrix(MOST_ROWS, 12)
    title = "Kill matrix: x where the test of that number kills" + ", for the first 12" * (
        len(summary.findings) > 12
    )
    yield from _table(
        title, matrix, [2, 9, *[1] * (len(matrix.columns) - 2)], len(summary.kill_matrix)
    )


def _of_tests(record: Mapping[str, Any]) -> Iterator[Any]:
    findings = pd.DataFrame(record["findings"])
    passed = (findings["verdict"] == "passed").sum()
    yield _text(f"Verdict: {record['verdict']}. {passed} of {len(findings)} tests passed.")
    for side, place in (record.get("divergence") or {}).items():
        yield _text(
            f"The {side} parts at: "
            + ("{operation} (position {position})".format_map(place) if place else "nothing there")
        )
    yield from _table(
        "Tests", findings[["test", "verdict", "expected", "observed", "shots"]], [4, 2, 5, 5, 1.5]
    )
    for each in record["findings"][:MOST_CHARTS]:
        if top := sorted(sorted(each["outcomes"].items(), key=lambda pair: -pair[1])[:MOST_BARS]):
            yield KeepTogether(
                [
                    _text(f"{each['test']}: {each['verdict']}", "heading"),
                    _text(f"Expected {each['expected']}."),
                    _bars(top, each["share"], each.get("accepted")),
                    Spacer(0, 4),
                ]
            )


def _bars(
    outcomes: Sequence[tuple[str, float]], named: float, accepted: Sequence[float] | None
) -> shapes.Drawing:
    """Above the outcomes stands the share that the test names, in a frame of its range."""
    shares = [*([("expected", named)] if accepted else []), *outcomes]
    drawing = shapes.Drawing(WIDTH, 14 * len(shares))
    left = 4.9 * max(len(name) for name, _ in shares) + 8
    full = WIDTH - left - 50
    for row, (name, share) in enumerate(reversed(shares)):
        y, fill = 14 * row, colors.HexColor("#2f6fb3" if name == "expected" else "#9aa7b4")
        drawing.add(shapes.String(0, y + 2, name, fontName="Mono", fontSize=8))
        drawing.add(shapes.Rect(left, y, full * share, 10, fillColor=fill, strokeColor=None))
        drawing.add(
            shapes.String(left + full + 8, y + 2, f"{share:.1%}", fontName="Sans", fontSize=8)
        )
    if accepted:
        low, high = (left + full * each for each in accepted)
        frame = {"fillColor": None, "strokeColor": colors.HexColor("#d55e00")}
        drawing.add(shapes.Rect(low - 1, y - 2, high - low + 2, 14, **frame))
    return drawing


def _drawn(diagram: Diagram) -> shapes.Drawing:
    group, ink = shapes.Group(), colors.HexColor(INK)
    for kind, x, y, dx, dy, colour, text in diagram.shapes:
        up, fill = diagram.height - y, colors.HexColor(colour)
        if kind == "line":
            group.add(shapes.Line(x, up, dx, diagram.height - dy, strokeColor=fill))
        elif kind == "text":
            group.add(
                shapes.String(x, up - 4, text, fontName="Mono", fontSize=12, textAnchor="middle")
            )
        elif kind == "box":
            group.add(
                shapes.Rect(
                    x - dx / 2,
                    up - dy / 2,
                    dx,
                    dy,
                    fillColor=fill,
                    strokeColor=ink,
                    strokeWidth=0.5,
                )
            )
        else:
            group.add(shapes.Circle(x, up, dx / 2, fillColor=fill, strokeColor=ink))
    scale = min(0.8, WIDTH / diagram.width, 400 / diagram.height)
    group.scale(scale, scale)
    return shapes.Drawing(WIDTH, scale * diagram.height, group)
