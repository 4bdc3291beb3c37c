rule detect:
    input:
        lambda wildcards: study.shards("label", wildcards.benchmark, wildcards.style),
    output:
        study.shard_pattern("detect"),
    params:
        job="detect",
        settings=study.settings("detect"),
    priority: 1
    shell:
        JOB


rule prevent:
    input:
        lambda wildcards: study.shards("label", wildcards.benchmark, "explicit"),
    output:
        study.shard_pattern("prevent", "explicit"),
    params:
        job="prevent",
        settings=study.settings("prevent"),
    priority: 1
    shell:
        JOB


rule false_alarms:
    output:
        study.benchmark_pattern("false_alarms"),
    params:
        job="false_alarms",
        settings=study.settings("false_alarms"),
    shell:
        JOB
