"""Grades one answer. The notebooks, the command line and pytest all end up here."""

import secrets
import time

from simt.course import catalog, launches
from simt.course.answers import Answer, note_on_given_code
from simt.course.cases import Case
from simt.course.catalog import Entry, place_of
from simt.course.host import trials as host_trials
from simt.course.launches import Namespace
from simt.course.report import Report, Status
from simt.course.trial import Trial
from simt.errors import SimtError
from simt.limits import WARP_SIZE
from simt.machine.schedules import Random, Staggered, WarpByWarp

OTHER_ORDER = "Right when the threads run in step, but not when some overtake others, as a GPU allows."
RANDOM_ORDERS = 3
# Advice on speed waits for the puzzle that explains it. Before that, it reads as the reason for a failure.
TAUGHT_IN = {"float64-literal": "float64"}


def grade_answer(answer: Answer, seed: int | None = None, gpu: bool = False) -> Report:
    """Runs an answer's code in this process, then grades what it defined."""
    try:
        namespace = answer.load()
    except SimtError as error:
        return Report(answer.entry, Status.FAILED, str(error), origin=answer.origin)
    report = grade(answer.entry, namespace, seed, gpu)
    report.origin = answer.origin
    if not report.passed:
        report.message += note_on_given_code(answer.entry, answer.text)
    return report


def grade(entry: Entry, namespace: Namespace, seed: int | None = None, gpu: bool = False) -> Report:
    """With `gpu`, an answer that passes on the simulator must then pass on a GPU."""
    if seed is not None and seed < 0:
        raise SimtError(f"A seed is a whole number from 0 up, not {seed}.")
    started = time.perf_counter()
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    cases = entry.puzzle.cases_for(seed)
    try:
        kernel = launches.kernel_named(namespace, entry.kernel_name)
        trials = _trials(entry, namespace, cases)
    except SimtError as error:
        return Report(entry, Status.FAILED, str(error))
    report = Report(entry, Status.PASSED, seed=seed)
    failure = _first_failure(trials, gpu)
    if failure:
        trial, problem = failure
        report.status, report.message = Status.FAILED, f"{trial.describe()}\n\n{problem}{trial.printed()}"
        report.message += "" if entry.puzzle.host else _note_on_parameters(entry, list(kernel.parameters))
        report.failed_case, report.failed_launch = cases.index(trial.case), trial.blamed_launch
        report.schedule = trial.schedule
    else:
        report.message = f"Right in all {len(cases)} cases, on the simulator{f' and on {_card()}' if gpu else ''}."
        report.message += trials[cases.index(entry.puzzle.example)].printed()
    advice = {place: text for trial in reversed(trials) for place, text in trial.advice.items()}
    report.advice = tuple(text for (kind, *_), text in advice.items() if _is_taught(kind, entry))
    report.seconds = time.perf_counter() - started
    return report


def _trials(entry: Entry, namespace: Namespace, cases: list[Case]) -> list[Trial]:
    if entry.puzzle.host:
        return [*host_trials.trials_of(entry, namespace, cases)]
    return [Trial(entry, namespace, case) for case in cases]


def _note_on_parameters(entry: Entry, written: list[str]) -> str:
    values = entry.puzzle.example.fresh_values()
    passed = [*values, *(() if entry.puzzle.driver else entry.extents(entry.kernel_name, [*values.values()]))]
    if entry.puzzle.driver or written == passed or sorted(written) != sorted(passed):
        return ""
    return f"\n\nYour kernel takes ({', '.join(written)}), but the grader passes ({', '.join(passed)}), in that order."


def _is_taught(kind: str, entry: Entry) -> bool:
    return kind not in TAUGHT_IN or place_of(entry.number) >= place_of(catalog.find(TAUGHT_IN[kind]).number)


def _first_failure(trials: list[Trial], gpu: bool) -> tuple[Trial, str] | None:
    """A wrong result in any case comes before a cost: there is no use in tuning a kernel that is wrong."""
    for trial in trials:
        if problem := trial.on_simulator():
            return trial, problem
    for trial in _in_other_orders(trials):
        if problem := trial.on_simulator():
            return trial, f"{OTHER_ORDER}\nThe order: {trial.schedule}.\n{problem}"
    for trial in trials:
        if trial.breaches:
            trial.blamed_launch = min(trial.breaches)
            breaches = "\n".join(trial.breaches[trial.blamed_launch])
            return trial, f"The results are right, but not reached in the way that this puzzle asks for.\n{breaches}"
    for trial in trials if gpu else ():
        if problem := trial.on_gpu():
            return trial, f"Right on the simulator, but not on {_card()}.\n{problem}"
    return None


def _in_other_orders(trials: list[Trial]) -> list[Trial]:
    """No order depends on the seed. The random ones are fixed, and get only the example, which is fixed too."""
    sensitive = [trial for trial in trials if trial.survey.sees_order]
    # A warp at a time is slow, so it gets only the smallest cases that it can reverse.
    several_warps = [trial for trial in sensitive if trial.survey.threads > WARP_SIZE]
    several_blocks = [trial for trial in sensitive if trial.survey.blocks > 1]
    example = [trial for trial in sensitive if trial.case is trial.puzzle.example]
    return [
        *(trial.reordered(Staggered()) for trial in sensitive),
        *(trial.reordered(WarpByWarp(reverse=True)) for trial in dict.fromkeys(several_warps[:1] + several_blocks[:2])),
        *(trial.reordered(Random(number)) for trial in example for number in range(RANDOM_ORDERS)),
    ]


def _card() -> str:
    from simt.python.bridge.driver import card_name

    return card_name()
