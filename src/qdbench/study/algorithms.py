"""Circuits from MQT Bench (Quetschlich, Burgholzer and Wille; MIT licence), at algorithm level."""

from collections.abc import Iterable, Iterator

from qiskit import QuantumCircuit


def algorithm_circuits(algorithm: str, widths: Iterable[int]) -> Iterator[QuantumCircuit]:
    """One for each of `widths` that the algorithm allows."""
    from mqt.bench import BenchmarkLevel, get_benchmark  # an optional extra

    for width in widths:
        try:
            circuit = get_benchmark(algorithm, BenchmarkLevel.ALG, width, seed=10)
        except ValueError:
            continue
        circuit.name = f"{algorithm}_{width}"
        yield circuit
