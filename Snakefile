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
    key="[0-9a-f]{16}",


onstart:
    try:
        study.claim()
    except InputError as error:
        print(f"qdbench: {error}", file=sys.stderr)
        sys.exit(2)


onsuccess:
    study.tidy()


rule all:
    input:
        # Each file is named here, so that any of them is made again when it is missing.
        *map(study.outputs, ("report", "record", "collect", "tabulate")),
        *study.case_studies.values(),


include: "pipeline/case_studies.smk"
include: "pipeline/mutants.smk"
include: "pipeline/defenses.smk"
include: "pipeline/results.smk"
