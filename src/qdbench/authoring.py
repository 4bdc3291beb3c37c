"""What a defense, a benchmark's checks and a bug operator are written with."""

from qdbench.circuits.calls import before_final_measurements, calls
from qdbench.circuits.program import Case
from qdbench.circuits.readout import measured, register
from qdbench.defenses.assertions import classical, clean, entangled, superposition
from qdbench.defenses.catalog import defense
from qdbench.defenses.checks import Check, Subject
from qdbench.defenses.rules import Alike, Always, Follows, Rule, Share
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
    "Rule",
    "Share",
    "Site",
    "Subject",
    "UnitTest",
    "before_final_measurements",
    "bug_operator",
    "called_name",
    "calls",
    "classical",
    "clean",
    "defense",
    "entangled",
    "integer_in",
    "marked_role",
    "measured",
    "negated",
    "register",
    "shifted",
    "superposition",
]
