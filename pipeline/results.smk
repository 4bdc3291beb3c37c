rule collect:
    input:
        study.shards("label"),
        study.shards("detect"),
        study.shards("prevent", style="explicit"),
    output:
        study.path("mutants.parquet"),
        study.path("verdicts.parquet"),
    params:
        job="collect",
        settings=study.settings(),
        code=study.code("collect"),
    shell:
        JOB


rule tabulate:
    input:
        rules.collect.output,
        study.per_benchmark("false_alarms.parquet"),
        study.per_benchmark("cross_validation.parquet"),
    output:
        study.tables,
    params:
        job="tabulate",
        settings=study.settings("seed"),
        code=study.code("tabulate"),
    shell:
        JOB


rule report:
    input:
        study.path("mutants.parquet"),
        study.tables,
        *study.case_studies.values(),
    output:
        study.path("report.html"),
        study.path("record.json"),
        study.figures,
    params:
        job="report",
        settings=study.settings(**study.record),
    shell:
        JOB


rule mutants:
    input:
        rules.collect.output,


rule tables:
    input:
        study.tables,
