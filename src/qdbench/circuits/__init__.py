"""Programs as Qiskit circuits: subroutines, language constructs and benchmarks."""
