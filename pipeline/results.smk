rule collect:
    input:
        study.shards("label"),
        study.shards("detect"),
        study.shards("prevent", style="explicit"),
    output:
        study.outputs("collect"),
    params:
        job="collect",
        settings=study.settings("collect"),
    shell:
        JOB


rule record:
    input:
        rules.collect.output,
    output:
        study.outputs("record"),
    params:
        job="record",
        settings=study.settings("record"),
    shell:
        JOB


rule tabulate:
    input:
        rules.collect.output,
        study.per_benchmark("false_alarms"),
        study.per_benchmark("cross_validate"),
    output:
        study.outputs("tabulate"),
    params:
        job="tabulate",
        settings=study.settings("tabulate"),
    shell:
        JOB


rule report:
    input:
        rules.collect.output,
        rules.record.output,
        rules.tabulate.output,
        *study.case_studies.values(),
    output:
        study.outputs("report"),
    params:
        job="report",
        settings=study.settings("report"),
    shell:
        JOB


rule mutants:
    input:
        rules.collect.output,
        rules.record.output,


rule tables:
    input:
        rules.mutants.input,
        rules.tabulate.output,
