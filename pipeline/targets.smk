rule case_studies:
    input:
        study.target("case_studies", "case_study"),


rule mutants:
    input:
        study.target("mutants", "collect", "record"),


rule tables:
    input:
        study.target("tables", "collect", "record", "tabulate"),


rule noise:
    input:
        study.target("noise", "noise_results"),


rule compare:
    input:
        study.target("compare", "compare_results"),


rule corpus:
    input:
        study.target("corpus", "corpus_results"),


rule dataset:
    input:
        study.target("dataset", "export"),


rule h2_integrals:
    """Optional, with the `chemistry` extra: compute benchmarks/h2/integrals.json afresh."""
    output:
        study.path("h2_integrals.json"),
    params:
        script=f"{workflow.basedir}/benchmarks/h2/make_integrals.py",
    shell:
        "{PYTHON:q} {params.script:q} {output:q}"
