import functools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from qiskit import QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping

from qdbench import load_benchmark

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

GATES = get_standard_gate_name_mapping()
GATE_NAMES = "h x y z s t sx rx ry rz p u cx cz ch cp crx cu swap rzz rxx ccx cswap".split()


@functools.cache
def benchmark(name):
    return load_benchmark(ROOT / "benchmarks" / name)


def add_random_gates(qc, count, random, names=GATE_NAMES):
    fitting = [GATES[name] for name in names if GATES[name].num_qubits <= qc.num_qubits]
    for _ in range(count):
        gate = fitting[random.integers(len(fitting))]
        qubits = random.permutation(qc.num_qubits)[: gate.num_qubits].tolist()
        qc.append(gate.base_class(*random.uniform(-3, 3, len(gate.params))), qubits)
    return qc


def random_gates(width, count, seed, names=GATE_NAMES):
    return add_random_gates(QuantumCircuit(width), count, np.random.default_rng(seed), names)


def distance(first, second):
    return sum(abs(first.get(key, 0) - second.get(key, 0)) for key in {*first, *second}) / 2
