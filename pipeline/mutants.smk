rule label:
    output:
        study.shard_pattern("label"),
    params:
        job="label",
        settings=study.settings("label"),
    # Everything else waits for the labels.
    priority: 2
    shell:
        JOB
