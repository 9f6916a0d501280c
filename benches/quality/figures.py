"""From answers to figures. Shares are in per cent."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import mean

from quality.patch import Lines
from scratch import Json

Figures = dict[str, float]
# The product's confidence, and the rank of the first right file.
Call = tuple[float, float]

SURE = 0.7
BINS = 5


def rank(paths: list[str], wanted: list[str]) -> float:
    return next((place for place, path in enumerate(paths, 1) if path in wanted), math.inf)


def share(values: Iterable[float]) -> float:
    return 100 * mean(list(values) or [0])


def within(ranks: list[float], limit: int) -> float:
    return share(rank <= limit for rank in ranks)


def recall(paths: list[str], wanted: list[str]) -> float:
    return len(set(paths[:10]) & set(wanted)) / min(10, len(wanted))


def ndcg(paths: list[str], wanted: list[str]) -> float:
    gain = sum(1 / math.log2(at + 2) for at, path in enumerate(paths[:10]) if path in wanted)
    return gain / sum(1 / math.log2(at + 2) for at in range(min(10, len(wanted))))


def honesty(calls: list[Call]) -> Figures:
    """How often the product is sure, how often it is then right, and its calibration."""
    sure = [rank for confidence, rank in calls if confidence > SURE]
    bins = defaultdict(list)
    for confidence, rank in calls:
        bins[min(BINS - 1, int(confidence * BINS))].append(confidence - (rank == 1))
    return {
        "sure_share": share(confidence > SURE for confidence, _ in calls),
        "sure_right": within(sure, 1),
        "calibration_error": sum(abs(sum(errors)) for errors in bins.values()) / max(len(calls), 1),
        "n": len(calls),
    }


def reading_order(results: list[Json]) -> Iterator[tuple[str, int]]:
    """The answer's lines, each once, as someone would read them: the likeliest span first, whatever its file."""
    spans = [(result["path"], span) for result in results for span in result.get("spans") or [result]]
    spans.sort(key=lambda entry: -entry[1]["confidence"])
    lines = ((path, line) for path, span in spans if span["line"] for line in range(span["line"], span["end_line"] + 1))
    return iter(dict.fromkeys(lines))


def lines_to_read(results: list[Json], changed: Lines) -> float:
    """How many lines are read until one that the fix changes."""
    for count, (path, line) in enumerate(reading_order(results), 1):
        if any(first <= line <= last for first, last in changed.get(path, [])):
            return count
    return math.inf
