rule detect:
    input:
        lambda wildcards: study.shards("label", wildcards.benchmark, wildcards.style),
    output:
        study.shard_pattern("detect"),
    params:
        job="detect",
        settings=study.settings("shards", "backend", "shots", "shot_curve", "alpha", "seed"),
        code=study.code("detect"),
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
        settings=study.settings("shards", size=study.size),
        code=study.code("prevent"),
    priority: 1
    shell:
        JOB


rule false_alarms:
    output:
        study.path("work/{benchmark}/false_alarms.parquet"),
    params:
        job="false_alarms",
        settings=study.settings("backend", "shots", "alpha", "seed", "false_alarm_runs"),
        code=study.code("false_alarms"),
    shell:
        JOB
