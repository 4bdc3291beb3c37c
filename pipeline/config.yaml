# Defaults. Change them with --config KEY=VALUE; qdbench/study/config.py is the schema.
benchmarks: [h2, shor, grover]
shots: 1000  # in total, for each detecting defense and mutant
alpha: 0.01  # likewise: the chance of a false alarm
seed: 1
backend: exact  # or aer

shot_curve: [1, 3, 10, 30, 100, 300, 1000, 3000, 10000]
false_alarm_runs: 1200  # for each defense and benchmark, shared among its correct programs
sample: 0  # the most mutants for each benchmark, style and bug type; 0 takes all
shards: 2  # jobs for each stage, benchmark and style; results do not depend on it
results: results
