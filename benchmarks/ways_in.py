"""The same jobs through each way in: `python -m benchmarks.ways_in [WAY ...]`. It needs a Unix.

Each figure is the least processor time of three runs, over all processes and with start-up. C++ is compiled beforehand.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

# The side of a square of cells, and how many launches blur it.
JOBS = {"One small launch": (32, 1), "2,000 small launches": (32, 2000), "4 launches of a million threads": (1024, 4)}
CPP_KERNEL = """
__global__ void blur(float *out, const float *a, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
  if (0 < x && x < n - 1 && 0 < y && y < n - 1) out[i] = a[i - n] + a[i + n] + a[i - 1] + a[i + 1];
}"""
PROGRAM = f"""{CPP_KERNEL}
int main(int, char **words) {{
  int n = atoi(getenv("SIDE")), bytes = n * n * sizeof(float);
  float *out, *a, corner = 1;
  for (float **each : {{&out, &a}}) words[1] ? cudaMallocManaged(each, bytes) : cudaMalloc(each, bytes);
  cudaMemset(a, 0, bytes);
  for (int i = atoi(getenv("LAUNCHES")); i; i--) blur<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(out, a, n);
  return cudaMemcpy(&corner, out + n + 1, sizeof corner, cudaMemcpyDefault) || corner;
}}"""
SCRIPT = f'''
import os
import numpy as np
import simt
from simt import cuda

@cuda.jit
def blur(out, a, n):
    x, y = cuda.grid(2)
    if 0 < x < n - 1 and 0 < y < n - 1:
        out[y, x] = a[y - 1, x] + a[y + 1, x] + a[y, x - 1] + a[y, x + 1]

def test_job():
    n, how = int(os.environ["SIDE"]), os.environ["HOW"]
    kernel = simt.cpp("""{CPP_KERNEL}""").blur if how == "cpp" else blur
    launch = kernel[(n // 16, n // 16), (16, 16), cuda.stream() if how == "stream" else 0]
    out, a = (cuda.to_device(np.ones((n, n), np.float32)) for _ in range(2))
    for _ in range(int(os.environ["LAUNCHES"])):
        getattr(simt, how)(launch, out, a, n) if how in ("costs", "trace") else launch(out, a, n)
    assert out.copy_to_host()[1, 1] == 4

if __name__ == "__main__":
    test_job()
'''
FILES = {"job.cu": PROGRAM, "job.py": SCRIPT, "job.ipy": SCRIPT, "numbas.py": SCRIPT.replace("from simt", "from numba")}
# Python's own arguments, and what the script is to do.
WAYS = {
    "python": ("job.py", ""),
    "simt run": ("-m simt run job.py", ""),
    "simt run, importing numba": ("-m simt run numbas.py", ""),
    "pytest --simt": ("-m pytest -q --simt job.py", ""),
    "IPython cell": ("-m IPython job.ipy", ""),
    "on a stream": ("job.py", "stream"),
    "simt.cpp": ("job.py", "cpp"),
    ".cu": ("-m simt run job.cu", ""),
    ".cu, managed memory": ("-m simt run job.cu managed", ""),
    "coverage": ("-m coverage run --include=job.py job.py", ""),
    "simt trace": ("-m simt trace -o job.html job.py", ""),
    "simt.trace": ("job.py", "trace"),
    "simt.costs": ("job.py", "costs"),
}
GRADE = """
from simt.course import answers, catalog, grader
for entry in catalog.entries()[:{count}]:
    assert grader.grade_answer(answers.Answer.from_text(entry, entry.solution, entry.path.name), 0).passed
"""


def seconds(arguments: list[str], folder: str, **variables: object) -> str:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "IPYTHONDIR": folder}
    environment |= {name: str(value) for name, value in variables.items()}
    times = []
    for _ in range(3):
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        ran = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
        if ran.returncode:
            sys.exit(ran.stdout + ran.stderr)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
    return f"{min(times):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", help=f"of {'; '.join(WAYS)}; grader. All by default")
    ways = parser.parse_args().ways or [*WAYS, "grader"]
    print(f"| Seconds | {' | '.join(JOBS)} |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        for way in ways:
            if way == "grader":
                one, every = (seconds(["-c", GRADE.format(count=count)], folder) for count in (1, None))
                print(f"\nGrading takes {one} s for the first puzzle, and {every} s for all those in Python.")
                continue
            words, how = WAYS[way]
            row = (seconds(words.split(), folder, SIDE=n, LAUNCHES=count, HOW=how) for n, count in JOBS.values())
            print(f"| {way} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
