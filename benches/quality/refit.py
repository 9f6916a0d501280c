"""Collects examples with `brainbox train collect`, and fits the models to them."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from quality import tables
from quality.cases import Cases, by_agent, name_of, write_rows
from scratch import Json, checkout_of

# Each model's options for `train fit`, in rounds: a model has the answers of the rounds before it as features.
ROUNDS: list[dict[str, list[str]]] = [
    {
        "find": ["--starts", "3", "--steps", "5000", "--penalty", "0.002"],
        "span": ["--units", "12", "--starts", "2", "--steps", "5000", "--penalty", "0.002"],
    },
    {"usage": ["--units", "16", "--starts", "2"], "lead": ["--units", "0", "--penalty", "0.001"]},
    {"next": ["--penalty", "0.003", "--steps", "4000"], "hint": ["--units", "8"]},
]
MODELS = [model for models in ROUNDS for model in models]
# The kinds of cases, named as in `cases.KINDS`, with the models that are fitted on each.
SETS = {
    "issues": {"find", "span"},
    "runs": {"usage", "lead", "next", "hint"},
    "turns": {"find", "usage", "lead", "next", "hint"},
    "history": {"find", "span", "usage", "lead", "next", "hint"},
    "apps": {"find", "span", "usage", "lead", "next", "hint"},
    "older-apps": {"find", "span"},
    "turns-history": {"find", "span"},
    "more-history": {"find", "span"},
    "polyglot-history": {"find", "span"},
    "polyglot": {"find", "span"},
    "queries": {"find", "usage", "lead", "hint"},
    "questions": {"find"},
}
FOLDS = 4


@dataclass
class Refit:
    cases: Cases
    binary: Path
    out: Path
    # If any, only these are collected. A fit still takes all the examples that are there.
    sets: list[str]
    steps: list[str]
    reuse: bool

    def run(self, models: list[str]) -> None:
        self.out.mkdir(parents=True, exist_ok=True)
        for number, options in enumerate(ROUNDS, 1):
            folder = self.cases.work / "examples" / f"round-{number}"
            wanted = [model for model in options if model in models]
            if wanted and "collect" in self.steps:
                with timed(f"collect for {' and '.join(options)}"):
                    self.collect(set(options), folder)
            for model in wanted if "fit" in self.steps else []:
                with timed(f"fit {model}"):
                    self.fit(model, options[model], folder)

    def collect(self, models: set[str], folder: Path) -> None:
        jobs = []
        for name in (name for name in self.sets or SETS if SETS[name] & models):
            (folder / name).mkdir(parents=True, exist_ok=True)
            for repo in self.cases.repos(name):
                for agent, rows in by_agent(self.cases.rows(name, repo)).items():
                    path = folder / name / f"{name_of(repo)}{agent and '-'}{agent}.examples"
                    if not (self.reuse and path.exists()):
                        jobs.append((name, repo, rows, SETS[name] & models, path))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda job: self.collect_one(*job), jobs))

    def collect_one(self, name: str, repo: str, rows: list[Json], models: set[str], path: Path) -> None:
        print(f"collecting {name} of {repo}", file=sys.stderr)
        cases, unfinished = path.with_suffix(".jsonl"), path.with_suffix(".part")
        write_rows(cases, (as_case(row) for row in rows if row["files"] or "turn" in row))
        # The folds go by the checkout's name. The files are read from git's objects, so none is checked out.
        with checkout_of(self.cases.clones.of(repo), self.binary, name_of(repo)) as tree:
            tree.git("update-ref", "--no-deref", "HEAD", rows[-1]["commit"])
            options = ["--cases", str(cases), "--group", name, "--for", ",".join(models), "--weights", str(self.out)]
            tree.brainbox("train", "collect", str(unfinished), *options)
        unfinished.replace(path)

    def fit(self, model: str, options: list[str], folder: Path) -> None:
        examples: list[Path] = []
        for name in (name for name, models in SETS.items() if model in models):
            found = sorted((folder / name).glob("*.examples"))
            if not found:
                print(f"fitting {model} without {name}: it has not been collected", file=sys.stderr)
            examples += found
        if not examples:
            sys.exit(f"there are no examples for {model}")
        weights = self.out / f"{model}.json"
        options = ["--folds", str(FOLDS), *options, "--out", str(weights)]
        with tempfile.TemporaryDirectory() as home:
            command = [str(self.binary), "train", "fit", model, *map(str, examples), *options]
            done = subprocess.run(command, env={**os.environ, "HOME": home}, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"could not fit {model}")
        print(f"## `{model}`, on repositories left out of the fit\n\n{tables.of_fit(done.stdout)}\n", flush=True)
        print(f"wrote {weights}", file=sys.stderr)


def as_case(row: Json) -> Json:
    """A row as `brainbox train collect` reads it."""
    turn = {"turn_of": row["session"], "asked_at": row["time"]} if "turn" in row else {}
    return {**row, "changed_lines": row.get("lines", {}), **turn}


@contextmanager
def timed(step: str) -> Iterator[None]:
    def cpu_seconds() -> float:
        return sum(os.times()[:4])

    began, cpu_before = time.monotonic(), cpu_seconds()
    yield
    print(f"{step}: {time.monotonic() - began:.0f} s, {cpu_seconds() - cpu_before:.0f} s of CPU", file=sys.stderr)
