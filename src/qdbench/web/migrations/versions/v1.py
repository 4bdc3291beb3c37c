"""Projects, circuits, versions and runs."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    text, data = sa.String, sa.JSON
    tables: dict[str, tuple[str | None, dict[str, type]]] = {
        "projects": (None, {"name": text, "description": text}),
        "circuits": ("project", {"name": text, "cases": text}),
        "versions": ("circuit", {"qasm": text}),
        "runs": (
            "version",
            {
                "kind": text,
                "cases": text,
                "options": data,
                "selection": data,
                "status": text,
                "progress": sa.Float,
                "summary": data,
            },
        ),
    }
    for name, (owner, columns) in tables.items():
        links = (
            [sa.Column(f"{owner}_id", sa.Integer, sa.ForeignKey(f"{owner}s.id"), nullable=False)]
            if owner
            else []
        )
        op.create_table(
            name,
            sa.Column("id", sa.Integer, primary_key=True),
            sa.Column("created", sa.DateTime, nullable=False),
            *links,
            *(sa.Column(column, kind, nullable=False) for column, kind in columns.items()),
            sqlite_autoincrement=True,
        )
