import sys

from qdbench.errors import InputError
from qdbench.study.workflow import Study

try:
    study = Study(config)
except InputError as error:
    print(f"qdbench: {error}", file=sys.stderr)
    sys.exit(2)

PYTHON = sys.executable
JOB = "{PYTHON:q} -P -m qdbench.study {params:q} --input {input:q} --output {output:q}"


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
        study.target("all", "report", "record", "collect", "tabulate", "case_study"),


include: "pipeline/jobs.smk"
include: "pipeline/targets.smk"
