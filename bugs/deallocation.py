"""Bug type 5: incorrect deallocation of qubits.

These operators apply to the statements that return an ancilla to zero.
"""

import ast
from collections.abc import Iterator

from qdbench.authoring import Edit, Site, bug_operator


def _released(site: Site) -> list[tuple[str, str]]:
    """For code that undoes or cleans up: its circuit, with each ancilla that it writes to."""
    if not site.operation or not {"undo", "cleanup"} & set(site.roles[-1:]):
        return []
    call = site.operation.call
    circuit = call.func.value if isinstance(call.func, ast.Attribute) else call.args[0]
    if site.operation.name == "uncompute":
        names = [name for name in site.scope.ancillas if name in site.scope.values]
        return [(site.text(circuit), name) for name in names]
    written = (
        each.node for each in site.operation.of_kind("qubit", "register") if not each.is_control
    )
    return [
        (site.text(circuit), site.text(node))
        for node in written
        if ast.unparse(getattr(node, "value", node)) in site.scope.ancillas
    ]


def _resets(site: Site) -> bool:
    return site.operation is not None and site.operation.name == "reset"


@bug_operator("deallocation")
def left_entangled(site: Site) -> Iterator[Edit]:
    """The step that disentangles an ancilla is missing."""
    if _released(site) and not _resets(site):
        yield site.rewrite()


@bug_operator("deallocation")
def measured_ancilla(site: Site) -> Iterator[Edit]:
    """An ancilla is measured, or decoheres, just before the step that would disentangle it."""
    for circuit, ancilla in _released(site):
        yield site.rewrite(f"observe({circuit}, {ancilla})", site.text(site.node))


@bug_operator("deallocation")
def reset_ancilla(site: Site) -> Iterator[Edit]:
    """An ancilla is reset in place of being uncomputed."""
    for circuit, ancilla in _released(site):
        yield site.rewrite(f"{circuit}.reset({ancilla})")


@bug_operator("deallocation")
def reused_ancilla(site: Site) -> Iterator[Edit]:
    """An ancilla is used again while it still holds its last value.

    Either its reset is missing, or a loop's last statement cleans it only once, after the loop.
    """
    if _released(site) and _resets(site):
        yield site.rewrite()
    if isinstance(site.node, ast.For) and len(site.node.body) > 1:
        last = site.node.body[-1]
        if site.role_of(last) == "cleanup":
            loop = site.text(site.node).removesuffix(site.text(last)).rstrip()
            outdent = " " * (last.col_offset - site.node.col_offset)
            yield site.rewrite(loop, site.text(last).replace(f"\n{outdent}", "\n"))
