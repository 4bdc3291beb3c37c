"""What a benchmark's checks and a bug operator are written with."""

from qdbench.circuits.calls import calls
from qdbench.circuits.program import Case
from qdbench.circuits.readout import measured, register
from qdbench.defenses.assertions import classical, clean, entangled, superposition
from qdbench.defenses.checks import Check, Subject
from qdbench.defenses.rules import Alike, Always, Follows, Share
from qdbench.defenses.units import Operand, UnitTest
from qdbench.mutants.sites import Site
from qdbench.mutants.syntax import Edit, called_name, integer_in, marked_role, negated, shifted
from qdbench.mutants.taxonomy import bug_operator

__all__ = [
    "Alike",
    "Always",
    "Case",
    "Check",
    "Edit",
    "Follows",
    "Operand",
    "Share",
    "Site",
    "Subject",
    "UnitTest",
    "bug_operator",
    "called_name",
    "calls",
    "classical",
    "clean",
    "entangled",
    "integer_in",
    "marked_role",
    "measured",
    "negated",
    "register",
    "shifted",
    "superposition",
]
