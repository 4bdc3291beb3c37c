rule label:
    output:
        study.shard_pattern("label"),
    params:
        job="label",
        # Labels depend on the seed only through a sample.
        settings=study.settings(
            "shards",
            "sample",
            size=study.size,
            sample_seed=study.config.seed if study.config.sample else 0,
        ),
        code=study.code("label"),
    # Everything else waits for the labels.
    priority: 2
    shell:
        JOB
