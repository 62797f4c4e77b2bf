"""Notebooks made of random student habits get the same verdicts from a real Jupyter kernel and from `simt check`."""

import json
import random
import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from simt.course import build, catalog, stubs

CHAPTER = "ch1_threads"
# Each is a line or more that may stand in a cell of its own, or between an answer and its check.
ASIDES = [
    "display(np.arange(3))",
    "cuda.grid?",
    "from math import *",
    "%time x = 1",
    "%timeit -n 1 -r 1 abs(1)",
    "%env GREETING=hello",
    "%who",
    "%load_ext autoreload",
    "%cd -q .",
    "np.save('mine.npy', np.ones(3))\nprint(np.load('mine.npy'))",
    "import asyncio\nawait asyncio.sleep(0)",
    "print('café', In[1], _)",
    "if __name__ == '__main__':\n    print('main')",
    "# course.check('map')",
    "course.solution('zip')",
    "course.show('map')",
    "1 / 0",
    "print(never_defined)",
    "import a_package_that_is_missing",
    "raise SystemExit",
    "%no_such_magic",
]
WHOLE_CELLS = ["!echo hello", "words = !echo hello\nprint(words[0])", "%%html\n<b>Notes</b>", "def (", "np = None", ""]


class Student:
    """Each habit is a method that gives the cells for one puzzle."""

    def __init__(self, entry, rng):
        self.entry, self.rng, self.kernel = entry, rng, entry.kernel_name
        self.right = stubs.without_docstring(entry.solution)
        self.wrong = stubs.rewrite(self.right, self.kernel, "i = cuda.grid(1)")
        spelling = rng.choice([f'"{entry.name}"', f"'{entry.number}'", f'"{entry.name.upper()}", seed=3'])
        self.check = f"\ncourse.check({spelling})\n"

    def attempt(self):
        return self.rng.choice([self.right, self.right, self.wrong, self.entry.stub])

    def works_in_one_cell(self):
        return [self.attempt() + self.check]

    def adds_lines_above_the_check(self):
        return [self.attempt() + self.rng.choice(ASIDES) + self.check]

    def adds_lines_below_the_check(self):
        return [self.attempt() + self.check + self.rng.choice(ASIDES)]

    def splits_the_cell(self):
        return [self.attempt(), self.rng.choice(ASIDES), self.check]

    def tries_again_below(self):
        return [self.attempt() + self.check for _ in range(3)]

    def forgets_to_check_again(self):
        return [self.attempt() + self.check, self.attempt()]

    def mistypes(self):
        return [self.attempt().replace("):", ")", 1) + self.check, self.check]

    def times_the_cell(self):
        return ["%%time\n" + self.attempt() + self.check]

    def silences_the_definition(self):
        return ["%%capture\n" + self.attempt(), self.check]

    def launches_it_first(self):
        setup = f"from simt.course import catalog\ncase = catalog.find('{self.entry.name}').puzzle.example"
        launch = f"{self.kernel}[case.grid, case.block](*case.fresh_values().values())"
        return [setup, self.attempt() + launch + self.check]

    def renames_a_second_version(self):
        second = self.attempt().replace(f"def {self.kernel}", "def second")
        return [self.entry.stub, second, f"{self.kernel} = second" + self.check]

    def keeps_it_in_a_file(self):
        module = f"my_{self.entry.name}"
        return [f"%%writefile {module}.py\n" + self.attempt(), f"from {module} import *" + self.check]

    def deletes_it(self):
        return [self.attempt(), f"del {self.kernel}", self.check]


HABITS = [habit for name, habit in vars(Student).items() if name[0] != "_" and name != "attempt"]


def notebook_from(rng):
    notebook = build.notebook(CHAPTER)
    sources = [build.SETUP]
    for entry, habit in zip(catalog.select(CHAPTER), rng.sample(HABITS, len(HABITS)), strict=False):
        sources += [*habit(Student(entry, rng)), *rng.sample(ASIDES + WHOLE_CELLS, rng.randrange(3))]
    notebook.cells = list(map(new_code_cell, sources))
    return notebook


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30))])
def test_jupyter_and_simt_check_agree(seed, tmp_path, simt_command):
    notebook, home = notebook_from(random.Random(seed)), tmp_path / "home"
    home.mkdir()
    nbformat.write(notebook, tmp_path / "cleared.ipynb")
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": str(home)}}).execute()
    nbformat.write(notebook, tmp_path / "saved.ipynb")
    printed = "\n".join(output.get("text", "") for cell in notebook.cells for output in cell.outputs)

    handed_in = tmp_path / ("saved.ipynb" if seed % 2 else "cleared.ipynb")
    for report in json.loads(simt_command("check", CHAPTER, handed_in, "--json")[1]):
        seen = set(re.findall(rf"^{report['number']} {report['name']}: (passed|failed|not started)", printed, re.M))
        assert report["passed"] == ("passed" in seen), report
        if "failed" in seen and not report["passed"]:
            assert report["status"] == "failed", report
