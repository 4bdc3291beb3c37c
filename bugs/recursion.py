"""Bug type 7: incorrect composition of operations using recursion, that is, added controls."""

import ast
from collections.abc import Iterator

from qiskit.circuit import Qubit

from qdbench.authoring import Edit, Site, bug_operator

ONE_CONTROL_LESS = {"cx": "x", "cz": "z", "cp": "p", "crz": "rz", "ccx": "cx", "cswap": "swap"}
# The paper's shared subroutines, with the gate that is left when one control is taken away.
SUBROUTINE_GATES = {"cphase": "p", "crz": "rz", "ccphase": "cp", "cswap": "swap"}


def _control_lists(site: Site) -> Iterator[ast.expr]:
    if site.operation:
        yield from (each.node for each in site.operation.of_kind("register") if each.is_control)
    if isinstance(site.node, ast.With) and site.construct == "control":
        call = site.node.items[0].context_expr
        assert isinstance(call, ast.Call)
        if not isinstance(site.value_of(call.args[1]), Qubit):
            yield call.args[1]


@bug_operator("recursion")
def dropped_control(site: Site) -> Iterator[Edit]:
    """An operation lacks one of its controls."""
    if operation := site.operation:
        call = operation.call
        if operation.is_gate:
            gate, arguments = ONE_CONTROL_LESS.get(operation.name), operation.arguments
            circuit = site.text(call.func).rpartition(".")[0]
        else:
            gate, arguments = SUBROUTINE_GATES.get(operation.name), operation.arguments[1:]
            circuit = site.text(call.args[0]) if gate else ""
        for dropped in (each for each in arguments if gate and each.is_control):
            kept = ", ".join(site.text(each.node) for each in arguments if each is not dropped)
            yield site.replace(call, f"{circuit}.{gate}({kept})")
    for controls in _control_lists(site):
        if isinstance(controls, ast.List):
            for gone in controls.elts:
                kept = ", ".join(site.text(each) for each in controls.elts if each is not gone)
                yield site.replace(controls, f"[{kept}]")
        else:
            yield site.replace(controls, f"{site.text(controls)}[1:]")
    if site.construct in ("control", "if_test"):
        yield site.unwrapped()


@bug_operator("recursion")
def misplaced_control(site: Site) -> Iterator[Edit]:
    """A control changes places with the target."""
    qubits = site.operation.of_kind("qubit") if site.operation else []
    targets = [each for each in qubits if not each.is_control]
    for control in (each for each in qubits if each.is_control and targets):
        yield site.exchange(control.node, targets[0].node)
