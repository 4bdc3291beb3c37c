"""What a careful programmer would assert about both protocols, from the protocols alone."""

import functools
from collections.abc import Iterator
from math import pi, sin

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister

from qdbench.authoring import (
    Always,
    Case,
    Check,
    Follows,
    Operand,
    Share,
    Subject,
    UnitTest,
    calls,
    clean,
    entangled,
    measured,
    register,
)


def is_right(message: int, case: Case) -> bool:
    return message == case["message"]


def _holds_payload(name: str, circuit: QuantumCircuit, qubit: object, case: Case) -> Check:
    """Turning the qubit back by the case's angles gives zero."""
    turned = circuit.copy()
    turned.rz(-case["phi"], qubit)
    turned.ry(-case["theta"], qubit)
    return Check(name, [measured(turned, [qubit])], Always(0))


def preconditions(subject: Subject) -> Iterator[Check]:
    case = subject.cases[0]
    circuit = subject.program.build(**case)
    for call in calls(circuit, "teleport"):
        yield _holds_payload(
            "teleport: the payload is loaded", call.before(), call["payload"], case
        )
        yield from clean(
            "teleport: pair and Bob are 0", call.before(), [*call["pair"], call["bob"]]
        )
    for call in calls(circuit, "send"):
        yield from clean("send: the pair is 0", call.before(), call["pair"])
    for call in calls(circuit, "encode"):
        yield from entangled(
            "encode: a Bell pair", call.before(), register(circuit, "pair"), [0, 3]
        )


def progress(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        circuit = subject.program.build(**case)
        for call in calls(circuit, "correct") if case is subject.cases[0] else ():
            yield _holds_payload("correct: Bob holds the payload", call.after(), call["bob"], case)
        # The message's high bit is the pair's parity, and its low bit the parity in the X basis.
        for call in calls(circuit, "encode"):
            for basis, bit in (("Z", case["message"] >> 1), ("X", case["message"] & 1)):
                parity = measured(call.after(), register(circuit, "pair")[:2], basis)
                rule = Always(
                    functools.partial(lambda bit, value: value.bit_count() % 2 == bit, bit)
                )
                yield Check(f"encode: {basis} parity of {case['message']}", [parity], rule)


def postconditions(subject: Subject) -> Iterator[Check]:
    for case in subject.cases:
        circuit, message = subject.program.build(**case), case["message"]
        yield from clean(
            f"build: the pair is back at 0 for {message}", circuit, register(circuit, "pair")
        )
        arrives = functools.partial(
            lambda case, outcome: is_right(subject.program.answer(outcome, case), case), case
        )
        yield Check(f"answer: {message} arrives", [circuit], Always(arrives))
    ones = sin(case["theta"] / 2) ** 2
    # Alice's results tell nothing about the payload.
    weights = {
        a | message << 2 | b << 4: (ones if b else 1 - ones) / 4 for a in range(4) for b in (0, 1)
    }
    yield Check("build: uniform results, and Bob's statistics", [circuit], Follows(weights))


def unit_tests(subject: Subject) -> Iterator[Check]:
    bell, turn = QuantumCircuit(2), QuantumCircuit(1)
    bell.h(0)
    bell.cx(0, 1)
    turn.u(0.9, 0.4, 0, 0)
    two = {"first": Operand(), "second": Operand()}
    tests = [
        UnitTest("entangle", {}, two, then=bell),
        UnitTest("disentangle", {}, two, then=bell.inverse()),
        UnitTest("prepare", {"theta": 0.9, "phi": 0.4}, {"payload": Operand(valid=[0])}, then=turn),
        *(
            UnitTest(
                "encode",
                {"message": m},
                {"half": Operand()},
                lambda half, m=m: {"half": half ^ m >> 1, "phase": pi * half * (m & 1)},
            )
            for m in range(4)
        ),
    ]
    for test in tests:
        yield from test.checks(subject.program)
    for theta, phi in ((0, 0), (pi / 2, 0), (pi / 2, pi / 2)):
        circuit = functools.partial(_teleported, subject, theta, phi)
        yield Check(f"teleport: moves the state ({theta:.2f}, {phi:.2f})", [circuit], Always(0))


def _teleported(subject: Subject, theta: float, phi: float) -> QuantumCircuit:
    qubits, results = QuantumRegister(4), ClassicalRegister(2)
    qc = QuantumCircuit(qubits, results)
    qc.u(theta, phi, 0, 0)
    subject.program.run(
        subject.program.find("teleport"), qc, qubits[0], qubits[1:3], qubits[3], results
    )
    qc.u(-theta, 0, -phi, 3)
    return measured(qc, qubits)


def metamorphic(subject: Subject) -> Iterator[Check]:
    """Flipping a bit of the message flips that bit of the answer, and a half turn flips Bob's."""
    case = subject.cases[0]
    build = subject.program.build
    for flip in (1, 2):
        circuits = [build(**case), build(**{**case, "message": case["message"] ^ flip})]
        flips = functools.partial(
            lambda flip, a, b: (
                subject.program.answer(a, case) ^ subject.program.answer(b, case) == flip
            ),
            flip,
        )
        yield Check(f"send: flipping {flip}", circuits, Share(flips, 1), "invariant")
    opposite = [build(**{**case, "theta": theta}) for theta in (0, pi)]
    yield Check(
        "teleport: a half turn", opposite, Share(lambda a, b: (a ^ b) >> 4 == 1, 1), "invariant"
    )
