#!/usr/bin/env python3
"""Measures `find` over a folder of repositories, and fits the weights that give each repository its share.

One folder has ten libraries, and their `questions`. Each of the others is a web application cut into a front end and
a back end, with no history, and is asked the subjects of the commits that followed.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median

from quality import tables
from quality.cases import Cases, name_of
from scratch import Checkout, Json

LIBRARIES = 10
FRONT_ENDS = {"mealie-recipes/mealie": "frontend", "usememos/memos": "web", "BookStackApp/BookStack": "resources"}
SHARE = re.compile(r"repository (.+)/: \d+ % \((.*)\)")
FEATURES = ["coverage", "vocabulary"]
STEPS, RATE, RIDGE = 400, 1.0, 0.001


@dataclass
class Question:
    query: str
    # Each begins with its repository's folder.
    files: list[str]


@dataclass
class Outcome:
    is_first: bool
    is_first_when_told: bool
    confidence: float
    # Each repository's features, and whether it has a right file.
    bids: list[tuple[list[float], bool]]


def check_out(top: Checkout, name: str, clone: Path, commit: str) -> None:
    top.git("clone", "--quiet", "--shared", "--no-checkout", str(clone), name)
    top.git("-C", name, "checkout", "--quiet", "--force", "--detach", commit)


def libraries(top: Checkout, cases: Cases) -> list[Question]:
    questions = []
    for repo in cases.repos("questions")[:LIBRARIES]:
        rows, name = cases.rows("questions", repo), name_of(repo)
        check_out(top, name, cases.clones.of(repo), rows[0]["commit"])
        questions += [Question(row["query"], [f"{name}/{path}" for path in row["files"]]) for row in rows]
    return questions


def application(top: Checkout, cases: Cases, repo: str) -> list[Question]:
    rows, front_end = cases.rows("apps", repo), FRONT_ENDS[repo]
    check_out(top, "one", cases.clones.of(repo), rows[0]["commit"])
    shutil.rmtree(top.root / "one/.git")
    (top.root / "one" / front_end).rename(top.root / "two")
    for name in ("one", "two"):
        top.git("init", "--quiet", name)

    def moved(path: str) -> str:
        return f"two{path.removeprefix(front_end)}" if path.startswith(f"{front_end}/") else f"one/{path}"

    asked = [(row["query"], [path for path in map(moved, row["files"]) if (top.root / path).exists()]) for row in rows]
    return [Question(query, files) for query, files in asked if files]


def ask(top: Checkout, question: Question) -> Outcome:
    def find(*flags: str) -> list[Json]:
        return list(
            json.loads(top.brainbox("find", "--json", "--no-learn", *flags, "-", stdin=question.query))["results"]
        )

    results = find("--explain")
    right = [path.split("/")[0] for path in question.files]
    told = [f"{right[0]}/{result['path']}" for result in find("--root", right[0])]
    lines = results[0]["explain"]["activation"] if results else []
    shares = [found.groups() for line in lines if (found := SHARE.fullmatch(line))]
    bids = [([float(part.split(" = ")[1]) for part in row.split(", ")], name in right) for name, row in shares]
    is_first = bool(results) and results[0]["path"] in question.files
    return Outcome(
        is_first, bool(set(told[:1]) & set(question.files)), results[0]["confidence"] if results else 0, bids
    )


def times(top: Checkout, questions: list[Question]) -> str:
    """Whole processes, with learning on. Each question is new to the memory that it is put to."""

    def timed(query: str, *flags: str) -> float:
        began = time.perf_counter()
        top.brainbox("find", *flags, "--", query)
        return 1000 * (time.perf_counter() - began)

    largest = max(top.root.iterdir(), key=lambda clone: len(top.git("-C", str(clone), "ls-files"))).name
    own = [question.query for question in questions if question.files[0].startswith(f"{largest}/")]
    pairs = [
        (timed(first, "--root", largest), timed(second)) for first, second in zip(own[::2], own[1::2], strict=False)
    ]
    alone, together = (median(column) for column in zip(*pairs, strict=True))
    return f"`find` in {largest} alone: {alone:.1f} ms. In all ten: {together:.1f} ms, or {together / alone:.1f} times"


def probabilities(weights: list[float], outcome: Outcome) -> list[float]:
    scores = [sum(w * x for w, x in zip(weights, row, strict=True)) for row, _ in outcome.bids]
    powers = [math.exp(score - max(scores)) for score in scores]
    return [power / sum(powers) for power in powers]


def fit(outcomes: list[Outcome]) -> list[float]:
    """Raises the likelihood of the repositories that have a right file."""
    outcomes = [outcome for outcome in outcomes if any(is_right for _, is_right in outcome.bids)]
    weights = [0.0] * len(FEATURES)
    for _ in range(STEPS):
        slopes = [-RIDGE * weight for weight in weights]
        for outcome in outcomes:
            shares = probabilities(weights, outcome)
            right = sum(share for share, (_, is_right) in zip(shares, outcome.bids, strict=True) if is_right)
            for share, (row, is_right) in zip(shares, outcome.bids, strict=True):
                pull = (share * is_right / right - share) / len(outcomes)
                slopes = [slope + pull * value for slope, value in zip(slopes, row, strict=True)]
        weights = [weight + RATE * slope for weight, slope in zip(weights, slopes, strict=True)]
    return weights


def picks_right(weights: list[float], outcomes: list[Outcome]) -> float:
    def is_right(outcome: Outcome) -> bool:
        shares = probabilities(weights, outcome)
        return bool(shares) and outcome.bids[shares.index(max(shares))][1]

    return mean(map(is_right, outcomes))


def report(by_folder: dict[str, list[Outcome]]) -> None:
    rows = []
    for name, own in by_folder.items():
        left_out = fit([outcome for other, theirs in by_folder.items() if other != name for outcome in theirs])
        shares = [
            mean(outcome.is_first for outcome in own),
            mean(outcome.confidence for outcome in own),
            mean(outcome.is_first_when_told for outcome in own),
            picks_right(left_out, own),
        ]
        rows.append([name, str(len(own)), *(f"{100 * share:.1f}" for share in shares)])
    heads = ["Top-1", "Mean confidence", "Top-1, told the repository", "Right repository, left out"]
    print(tables.markdown(["Folder", "Cases", *heads], rows))
    weights = fit([outcome for outcomes in by_folder.values() for outcome in outcomes])
    print("\nWeights:", ", ".join(f"{name} {weight:.2f}" for name, weight in zip(FEATURES, weights, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    Cases.add_options(parser)
    parser.add_argument("--binary", type=Path, default=Path("target/release/brainbox"))
    args = parser.parse_args()
    cases = Cases.from_options(args)

    builders: dict[str, Callable[[Checkout, Cases], list[Question]]] = {"ten libraries": libraries}
    builders |= {name_of(repo): partial(application, repo=repo) for repo in FRONT_ENDS}
    by_folder = {}
    for name, build in builders.items():
        print(f"asking in {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as home:
            top = Checkout(args.binary, Path(home).resolve())
            questions = build(top, cases)
            try:
                top.brainbox("index")
                by_folder[name] = [ask(top, question) for question in questions]
                if build is libraries:
                    print(times(top, questions), end="\n\n")
            finally:
                top.brainbox("stop")
    report(by_folder)


if __name__ == "__main__":
    main()
