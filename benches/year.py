#!/usr/bin/env python3
"""Simulates a year of heavy use, and checks that the memory stays small, quick and correctable.

A made-up project of 2,000 files gets 2,740 events a day, a million in all, and sleeps each night. The work drifts from
module to module, and each month some files are replaced and some renamed. A copy is kept after the first month, so
that queries then and at the end are timed in turns, under the same load. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from scratch import Checkout, Json

MODULES, FILES, FUNCTIONS, FUNCTION_LINES = 100, 2000, 6, 5
EVENTS_PER_DAY, MONTH = 2740, 30
QUERIES = 400
MAX_MEGABYTES, MAX_SLOWDOWN, MAX_CORRECTIONS = 100, 1.5, 3


@dataclass
class File:
    path: str
    words: list[str]


@dataclass
class Topic:
    text: str
    files: list[File]


class Project:
    """Words are as unevenly frequent as in real text, and each file has some of its own."""

    def __init__(self, tree: Checkout) -> None:
        self.tree, self.random = tree, random.Random(1)
        syllables = [a + b for a in "bdfgklmnprtvz" for b in "aiou"]
        self.words = ["".join(self.random.choices(syllables, k=4)) for _ in range(30_000)]
        self.frequencies = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.files = [self.new_file(number * MODULES // FILES) for number in range(FILES)]
        self.topics: list[Topic] = []

    def common_words(self, count: int) -> list[str]:
        return self.random.choices(self.words, cum_weights=self.frequencies, k=count)

    def new_file(self, module: int) -> File:
        own = self.random.sample(self.words, 12)
        file = File(f"src/{self.words[-module - 1]}/{own[0]}_{own[1]}.py", own)
        lines = []
        for number in range(FUNCTIONS):
            lines.append(f"def {own[2 * number]}_{own[2 * number + 1]}(self):")
            lines += ["    {} = {}.{}({})".format(*self.common_words(4)) for _ in range(FUNCTION_LINES - 1)]
        (self.tree.root / file.path).parent.mkdir(parents=True, exist_ok=True)
        (self.tree.root / file.path).write_text("\n".join(lines) + "\n")
        return file

    def change_files(self) -> None:
        for number in self.random.sample(range(FILES), FILES // 20):
            (self.tree.root / self.files[number].path).unlink()
            self.files[number] = self.new_file(number * MODULES // FILES)
        for file in self.random.sample(self.files, FILES // 100):
            moved = str(Path(file.path).with_name(f"{file.words[0]}_{self.random.choice(self.words)}.py"))
            (self.tree.root / file.path).rename(self.tree.root / moved)
            file.path = moved
        self.tree.brainbox("index")

    def new_topic(self, day: int) -> Topic:
        """Most work is in a tenth of the project, and that tenth goes round it twice a year."""
        centre = int(self.random.gauss(day * 2 * FILES / 365, FILES / 20))
        files = [self.files[(centre + int(self.random.gauss(0, 12))) % FILES] for _ in range(7)]
        words = self.random.sample(files[0].words, 3) + self.common_words(self.random.choice([2, 4, 8, 24]))
        return Topic(" ".join(words), files)

    def topic(self, day: int) -> Topic:
        """A third of all requests were made before, in the last few weeks."""
        if self.topics and self.random.random() < 1 / 3:
            return self.random.choice(self.topics[-3000:])
        self.topics.append(self.new_topic(day))
        return self.topics[-1]

    def task(self, day: int) -> list[Json]:
        topic = self.topic(day)
        events: list[Json] = [{"kind": "prompt", "text": topic.text}]
        events += [{"kind": "grep", "text": word} for word in self.random.sample(topic.text.split(), 2)]
        events += [{"kind": "read", "path": file.path, "line": 1, "end_line": 30} for file in topic.files]
        if self.random.random() < 0.15:
            events.append({"kind": "error", "text": f"ValueError: {' '.join(self.common_words(6))} at line {day}"})
        for file in topic.files[: self.random.choice([1, 1, 2, 3])]:
            events.append({"kind": "edit", "path": file.path, "line": 2 + FUNCTION_LINES * (day % FUNCTIONS)})
        return [*events, {"kind": "end"}]

    def live(self, day: int, midnight: float) -> int:
        events: list[Json] = []
        while len(events) < EVENTS_PER_DAY:
            who = {"session": str(uuid.UUID(int=self.random.getrandbits(128))), "agent": "simulated"}
            events += [event | who for _ in range(4) for event in self.task(day)]
        record(self.tree, [event | {"time": midnight + 15 * number} for number, event in enumerate(events)])
        return len(events)

    def questions(self, day: int) -> list[str]:
        """Half were asked before, at any time, and half are new."""
        return [(self.random.choice(self.topics) if n % 2 else self.new_topic(day)).text for n in range(QUERIES)]


def record(tree: Checkout, events: list[Json]) -> None:
    tree.brainbox("record", "--stdin", stdin="".join(json.dumps(event) + "\n" for event in events))


def megabytes(tree: Checkout, pattern: str) -> float:
    return sum(file.stat().st_size for file in (tree.root / ".git/brainbox").glob(pattern)) / 1e6


def daemon_seconds(tree: Checkout) -> float:
    """CPU time, which the machine's other work disturbs less than it does the clock's."""
    pid = json.loads(tree.brainbox("status", "--json"))["pid"]
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def time_queries(trials: list[tuple[Checkout, list[str]]]) -> list[tuple[float, float]]:
    """For each tree, the command's median milliseconds and the daemon's mean. Each starts with nothing in RAM."""
    for tree, _ in trials:
        tree.brainbox("index")
        tree.brainbox("stop")
        tree.brainbox("index")
    before = [daemon_seconds(tree) for tree, _ in trials]
    times: list[list[float]] = [[] for _ in trials]
    for number in range(QUERIES):
        for (tree, queries), own in zip(trials, times, strict=True):
            began = time.perf_counter()
            tree.brainbox("find", "--no-learn", queries[number])
            own.append(1000 * (time.perf_counter() - began))
    spent = [daemon_seconds(tree) - then for (tree, _), then in zip(trials, before, strict=True)]
    return [(statistics.median(own), 1000 * cpu / QUERIES) for own, cpu in zip(times, spent, strict=True)]


def corrections_needed(project: Project, edited_files: int) -> int:
    """Teaches a wormhole 50 times, and counts the episodes that go elsewhere until it no longer comes first."""
    query = f"stale lesson {' '.join(project.random.sample(project.words, 3))}"
    stale, *right = (file.path for file in project.random.sample(project.files, 1 + edited_files))

    def teach(paths: list[str]) -> None:
        events = [{"kind": "prompt", "text": query}, *({"kind": "edit", "path": p} for p in paths), {"kind": "end"}]
        record(project.tree, [event | {"session": "corrector"} for event in events])

    def first() -> str:
        return project.tree.brainbox("find", "--no-learn", "-l", "-n", "1", query).strip()

    for _ in range(50):
        teach([stale])
    if first() != stale:
        sys.exit("the wormhole was never learned")
    for count in range(1, 10):
        teach(right)
        if first() in right:
            return count
    return 10


def cost(tree: Checkout, *command: str) -> float:
    before = daemon_seconds(tree)
    tree.brainbox(*command)
    return daemon_seconds(tree) - before


def simulate(tree: Checkout, early: Checkout, days: int) -> bool:
    tree.git("init", "--quiet")
    project, events, peak, early_questions = Project(tree), 0, 0.0, []
    start = (time.time() // 86_400 - days) * 86_400
    tree.brainbox("index")
    print("day     events  log MB  network MB  contexts     hot   files  sleep CPU s")
    for day in range(1, days + 1):
        events += project.live(day, start + (day - 1) * 86_400)
        before = daemon_seconds(tree)
        slept = json.loads(tree.brainbox("sleep", "--json"))
        log, network = megabytes(tree, "memory.redb"), megabytes(tree, "network.redb")
        peak = max(peak, megabytes(tree, "*.redb"))
        if day % MONTH == 0 or day == days:
            counts = f"{slept['contexts']:9} {slept['hot_contexts']:7} {slept['files']:7}"
            print(f"{day:3} {events:10} {log:7.1f} {network:11.1f} {counts} {daemon_seconds(tree) - before:12.2f}")
        if day == MONTH:
            tree.brainbox("stop")
            shutil.copytree(tree.root, early.root, dirs_exist_ok=True)
            early_questions = project.questions(day)
        if day % MONTH == 0 and day < days:
            project.change_files()
        sys.stdout.flush()

    then, now = time_queries([(early, early_questions), (tree, project.questions(days))])
    corrections = [corrections_needed(project, edited_files) for edited_files in (1, 3)]
    print(f"store at its largest: {peak:.1f} MB")
    for number, name in enumerate(["find, median of the whole command", "find, mean CPU of the daemon"]):
        print(f"{name}: {then[number]:.2f} ms then, {now[number]:.2f} ms now ({now[number] / then[number]:.2f} times)")
    print(f"episodes until a stale wormhole yields: {corrections[0]} with one edit, {corrections[1]} with three")
    tree.brainbox("stop")
    tree.brainbox("index")
    print(f"daemon's CPU to start and load the index: {daemon_seconds(tree):.2f} s")
    print(f"daemon's CPU to forget a file: {cost(tree, 'forget', project.topics[-1].files[0].path):.1f} s")
    slowdown = max(late / first for first, late in zip(then, now, strict=True))
    return peak < MAX_MEGABYTES and slowdown <= MAX_SLOWDOWN and max(corrections) <= MAX_CORRECTIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/brainbox"))
    parser.add_argument("--days", type=int, default=365, help=f"at least {MONTH}")
    args = parser.parse_args()
    if args.days < MONTH:
        parser.error(f"--days must be at least {MONTH}")
    with tempfile.TemporaryDirectory() as top, tempfile.TemporaryDirectory() as early_top:
        trees = [Checkout(args.binary, Path(folder).resolve()) for folder in (top, early_top)]
        try:
            passed = simulate(trees[0], trees[1], args.days)
        finally:
            for tree in trees:
                tree.brainbox("stop")
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
