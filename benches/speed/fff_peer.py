"""Times fff-search on the working directory. The queries come as JSON on stdin, and the figures leave on stdout."""

from __future__ import annotations

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from fff import FileFinder  # type: ignore[import-not-found]


def median_seconds(ask: Callable[[str], object], queries: list[str]) -> float:
    def seconds(query: str) -> float:
        began = time.perf_counter()
        ask(query)
        return time.perf_counter() - began

    return statistics.median(map(seconds, queries))


def heap_megabytes() -> int:
    status = Path("/proc/self/status")
    return int(status.read_text().split("RssAnon:")[1].split()[0]) * 1024 // 10**6 if status.exists() else 0


def main() -> None:
    job = json.load(sys.stdin)
    heap_before, began = heap_megabytes(), time.perf_counter()
    with FileFinder(Path.cwd()) as finder:
        finder.wait_for_scan_blocking(timeout_ms=120_000)
        while not finder.scan_progress.is_warmup_complete and time.perf_counter() - began < 120:
            time.sleep(0.01)
        figures = {
            "index": time.perf_counter() - began,
            "name": median_seconds(lambda name: finder.search(name, page_size=10), job["names"]),
            "literal": median_seconds(finder.grep, job["literals"]),
            "heap": heap_megabytes() - heap_before,
        }
    json.dump(figures, sys.stdout)


if __name__ == "__main__":
    main()
