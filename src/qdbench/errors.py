"""The errors that qdbench raises on purpose."""


class InputError(ValueError):
    """Bad usage or input. The message names the cause."""


class LimitError(InputError):
    """A program passed a budget of steps, gates, qubits or memory."""


class FailingTests(AssertionError):
    """Mutation cannot start, since a test fails on the circuit itself."""


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
