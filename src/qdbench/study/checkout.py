"""Write one mutant out as a folder that runs by itself."""

import shutil
from pathlib import Path

from qdbench.errors import InputError
from qdbench.study.layout import benchmark_data
from qdbench.study.subjects import benchmark_named, mutants_of

SCRIPT = '''"""Run the mutant {id}. bug.diff shows its edit."""

import qdbench

from {module} import answer, build

CASES = {cases}
ANSWER_PARAMETERS = {parameters}

for case in CASES:
    print(case)
    outcomes = qdbench.probabilities(build(**case))
    likeliest = sorted(outcomes, key=lambda bits: -round(outcomes[bits], 9))[:8]
    for bits in likeliest:
        found = answer(int(bits, 2), **{{name: case[name] for name in ANSWER_PARAMETERS}})
        print(f"  outcome {{bits}}  probability {{outcomes[bits]:.6f}}  answer {{found}}")
'''


def check_out(benchmark: str, style: str, mutant_id: str, folder: Path) -> Path:
    """Returns the script that runs the copy."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder")
    declared = benchmark_named(benchmark)
    mutant = next((each for each in mutants_of(benchmark, style) if each.id == mutant_id), None)
    if mutant is None:
        raise InputError(f"{benchmark} has changed since {mutant_id} was made: run the study again")
    script = SCRIPT.format(
        id=mutant_id,
        module=next(iter(mutant.sources)),
        cases=[dict(case) for case in declared.full],
        parameters=list(declared.program(style).answer_arguments(declared.full[0])),
    )
    texts = {source.path.name: source.text for source in mutant.sources.values()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {**texts, "bug.diff": mutant.diff, "run.py": script}.items():
        (folder / name).write_text(text, encoding="utf-8")
    for path in benchmark_data(benchmark):
        shutil.copyfile(path, folder / path.name)
    return folder / "run.py"
