"""The viewer's speed, each figure beside its target: `python -m benchmarks.viewer`. It needs playwright and Chromium.

Each figure is the best of several tries. Exits 1 if one misses its target.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.viewer import scenes
from tests.viewer.browsers import started

TRIES = 5

# In a new process, so that compiling the kernel and importing the viewer are counted.
TRACE_AND_SAVE = """
import sys, time
from tests.viewer import scenes
started = time.perf_counter()
scenes.block_reduction().save(sys.argv[1])
print(time.perf_counter() - started)
"""
# A step is done once its frame is painted, which is just after the callback for that frame.
TIME_STEPS = """async (viewer, steps) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const slider = viewer.querySelector("input");
  const times = [];
  for (const step of steps) {
    await painted();
    const started = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    await painted();
    times.push(performance.now() - started);
  }
  return times;
}"""


def seconds_to_trace_and_save(path: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", TRACE_AND_SAVE, path]))


def seconds_to_open(browser: Any, path: Path) -> float:
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.locator(".stage svg").evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    seconds = time.perf_counter() - start
    page.close()
    return seconds


def milliseconds_per_step(browser: Any, path: Path) -> list[float]:
    """For 40 steps spread over the run."""
    page = browser.new_page(viewport={"width": 1000, "height": 1400})
    page.goto(path.as_uri())
    last = int(page.get_by_label("Step", exact=True).get_attribute("max"))
    steps = [last * number // 40 for number in range(1, 41)]
    tries = [page.locator(".viewer").evaluate(TIME_STEPS, steps) for _ in range(TRIES)]
    page.close()
    return [min(times) for times in zip(*tries, strict=True)]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, started("chromium") as browser:
        reduction, sort = Path(folder, "reduction.html"), Path(folder, "sort.html")
        tracing = min(seconds_to_trace_and_save(reduction) for _ in range(TRIES))
        scenes.bitonic_sort(2048).save(sort)
        figures = [
            ("512-thread reduction: trace and save", tracing, 0.5, "s"),
            ("512-thread reduction: page", reduction.stat().st_size / 1e6, 1, "MB"),
            ("2,048-element sort: open", min(seconds_to_open(browser, sort) for _ in range(TRIES)), 2, "s"),
        ]
        for name, path in (("512-thread reduction", reduction), ("2,048-element sort", sort)):
            times = milliseconds_per_step(browser, path)
            figures += [(f"{name}: median step", statistics.median(times), 50, "ms")]
            figures += [(f"{name}: slowest step", max(times), 50, "ms")]
    for name, figure, target, unit in figures:
        print(f"{name:<40}{figure:7.2f} {unit:<3} target {target} {unit}{'' if figure < target else '  MISSED'}")
    return 0 if all(figure < target for _, figure, target, _ in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
