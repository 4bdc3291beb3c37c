for name, outputs in study.case_studies.items():

    rule:
        name:
            f"case_study_{name}"
        output:
            outputs,
        params:
            job="case_study",
            settings=study.settings("case_study", benchmark=name),
        shell:
            JOB


rule cross_validate:
    output:
        study.benchmark_pattern("cross_validate"),
    params:
        job="cross_validate",
        settings=study.settings("cross_validate"),
    shell:
        JOB


rule case_studies:
    input:
        *study.case_studies.values(),


rule h2_integrals:
    """Optional, with the `chemistry` extra: compute benchmarks/h2/integrals.json afresh."""
    output:
        study.path("h2_integrals.json"),
    params:
        script=f"{workflow.basedir}/benchmarks/h2/make_integrals.py",
    shell:
        "{PYTHON:q} {params.script:q} {output:q}"
