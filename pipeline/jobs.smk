# One rule for each kind of job. qdbench/study/plan.py says what each reads and writes.
# Megabytes, minutes (several times the usual), and priority: what others wait for goes first.
STAGES = {
    "case studies": {"case_study": (1500, 10, 0), "cross_validate": (1500, 10, 0)},
    "mutants": {"label": (1500, 20, 2)},
    "defenses": {"detect": (1500, 30, 1), "prevent": (1500, 10, 1), "false_alarms": (1500, 20, 0)},
    "results": {job: (1000, 10, 0) for job in ("collect", "record", "tabulate", "report")},
    "noise": {
        "noise_label": (1500, 10, 2),
        "noise_detect": (1500, 40, 0),
        "noise_oracle": (1500, 40, 1),
        "noise_results": (1000, 10, 0),
    },
    "compare": {"real_bugs": (1000, 10, 0), "compare_results": (1500, 10, 0)},
    "corpus": {"corpus_mutate": (1800, 30, 0), "corpus_results": (3000, 10, 0)},
    "dataset": {"export": (3800, 20, 0)},
}


wildcard_constraints:
    **{name: "[^/]+" for name in study.values},
    key="[0-9a-f]{16}",


for stage in STAGES.values():
    for job, (megabytes, minutes, rank) in stage.items():
        for name, outputs, fixed in study.rules(job):

            rule:
                name:
                    name
                input:
                    study.inputs(job, **fixed),
                output:
                    outputs,
                params:
                    study.arguments(job, **fixed),
                threads: 1
                resources:
                    mem_mb=megabytes,
                    runtime=minutes,
                priority: rank
                shell:
                    JOB
