import sys

from qdbench.errors import InputError
from qdbench.study.workflow import Study

try:
    study = Study(config)
except InputError as error:
    print(f"qdbench: {error}", file=sys.stderr)
    sys.exit(2)

PYTHON = sys.executable
JOB = (
    "{PYTHON:q} -P -m qdbench.study {params.job} {params.settings:q}"
    " --input {input:q} --output {output:q}"
)


wildcard_constraints:
    benchmark="[^/]+",
    style="explicit|structured",
    shard=r"\d+",


onstart:
    try:
        study.claim()
    except InputError as error:
        print(f"qdbench: {error}", file=sys.stderr)
        sys.exit(2)


rule all:
    input:
        study.path("report.html"),
        # Named here so that any of them is made again when it is missing.
        study.path("record.json"),
        study.path("mutants.parquet"),
        study.path("verdicts.parquet"),
        study.tables,
        study.figures,
        *study.case_studies.values(),


include: "pipeline/case_studies.smk"
include: "pipeline/mutants.smk"
include: "pipeline/defenses.smk"
include: "pipeline/results.smk"
