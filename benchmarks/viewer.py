"""The viewer's speed, each figure beside its target: `python -m benchmarks.viewer`. It needs playwright and Chromium.

Times are CPU time, in Python or on the page's main thread, and the best of several tries. Exits 1 on a missed target.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from tests.viewer import scenes
from tests.viewer.browsers import LAPTOP, Screen, started

TRIES, STEPS = 3, 40

# In a new process, so that compiling the kernel and importing the viewer are counted.
TRACE_AND_SAVE = """
import sys, time
from tests.viewer import scenes
started = time.process_time()
scenes.block_reduction().save(sys.argv[1])
print(time.process_time() - started)
"""
# A frame is painted just after the callback for that frame.
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
GO_TO = "(slider, step) => { slider.value = step; slider.dispatchEvent(new Event('input')) }"


def seconds_to_trace_and_save(path: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", TRACE_AND_SAVE, path]))


def seconds_in_page(browser: Any, path: Path) -> np.ndarray:
    """To open the page, to show each of some steps spread over the run, and to follow its first cell's value."""
    page = browser.new_page(viewport=LAPTOP)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clock() -> float:
        page.evaluate(PAINTED)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    page.goto(path.as_uri())
    screen = Screen(page)
    times = [0.0, clock()]
    slider = screen(".controls input").element_handle()
    last = int(slider.get_attribute("max"))
    for number in range(1, STEPS + 1):
        slider.evaluate(GO_TO, last * number // STEPS)
        times.append(clock())
    screen(".stage .cell").first.dispatch_event("click")
    times.append(clock())
    page.close()
    return np.diff(times)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, started("chromium") as browser:
        reduction, sort = Path(folder, "reduction.html"), Path(folder, "sort.html")
        tracing = min(seconds_to_trace_and_save(reduction) for _ in range(TRIES))
        scenes.bitonic_sort(2048).save(sort)
        figures = [
            ("512-thread reduction: trace and save", tracing, 0.5, "s"),
            ("512-thread reduction: page", reduction.stat().st_size / 1e6, 1, "MB"),
        ]
        for name, path in (("512-thread reduction", reduction), ("2,048-element sort", sort)):
            opening, *steps, following = np.min([seconds_in_page(browser, path) for _ in range(TRIES)], axis=0)
            figures += [(f"{name}: open", opening, 2, "s"), (f"{name}: slowest step", 1000 * max(steps), 50, "ms")]
            figures += [(f"{name}: follow a value", following, 1, "s")]
    for name, figure, target, unit in figures:
        print(f"{name:<40}{figure:7.2f} {unit:<3} target {target} {unit}{'' if figure < target else '  MISSED'}")
    return 0 if all(figure < target for _, figure, target, _ in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
