"""The runner's speed and memory, measured on the real command."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from puzzlemate.bench.files import read_lines
from puzzlemate.bench.runs import REPLIES_FILE, Record
from puzzlemate.bench.seven.dataset import ItemSet
from puzzlemate.errors import UnavailableError

_BENCH = (sys.executable, "-m", "puzzlemate", "bench")


@dataclass(frozen=True)
class Throughput:
    items: int
    calls_per_s: float
    """From the start of the first call to the end of the last."""
    start_up_s: float
    """The rest of the command's time: imports, and hashing the set."""
    cpu_ms_per_call: float
    """Start-up included."""
    peak_memory_mb: float


def measure_runner(items: int, base_url: str, concurrency: int) -> Throughput:
    """One call an item. The items share a few rendered Aria-like photos, each read and sent afresh."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PUZZLEMATE_DATA_DIR": scratch}
        data, out = _large_set(Path(scratch, "set"), items, environment), Path(scratch, "run")
        command = [*_BENCH, "run", str(data.folder), "--out", str(out)]
        command += ["--model", "compatible/stand-in", "--base-url", base_url, "--concurrency", str(concurrency)]
        started_s = time.monotonic()
        with subprocess.Popen(
            [*command, "--assistant", "mllm", "--no-unlimited"], env=environment, stdout=sys.stderr
        ) as run:
            _, status, usage = os.wait4(run.pid, 0)
        total_s = time.monotonic() - started_s
        records = (record for _, record in read_lines(out / REPLIES_FILE, Record, log=True))
        spans = [(r.at.timestamp() - r.ms / 1000, r.at.timestamp()) for r in records if r.status == "ok"]
    if status or len(spans) != items:
        raise UnavailableError(f"Only {len(spans)} of {items} calls succeeded. See the run's own message above.")
    calling_s = max(end for _, end in spans) - min(start for start, _ in spans)
    cpu_ms = 1000 * (usage.ru_utime + usage.ru_stime)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Throughput(items, items / calling_s, total_s - calling_s, cpu_ms / items, peak_bytes / 1e6)


def _large_set(folder: Path, items: int, environment: dict[str, str]) -> ItemSet:
    # Rendered in another process, since on Linux a child's peak memory starts from its parent's.
    make = [*_BENCH, "make", str(folder), "--camera", "aria", "--items", "1"]
    subprocess.run(make, env=environment, stdout=sys.stderr, check=True)
    data = ItemSet(folder)
    copies = islice(cycle(list(data.items())), items)
    data.save(item.model_copy(update={"id": f"copy-{number}", "pair": None}) for number, item in enumerate(copies))
    data.freeze()
    return data
