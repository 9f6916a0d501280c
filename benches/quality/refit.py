"""Collects examples with `brainbox train collect`, and fits the models to them."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from quality import git, tables
from quality.cases import PROJECT, Cases, by_agent, name_of, write_rows
from scratch import Json, checkout_of


@dataclass(frozen=True)
class CaseSet:
    # The models that are fitted on it.
    models: tuple[str, ...]
    # If set, brainbox picks the commits itself, as `brainbox eval` does, and plays each one's files as a session.
    # Those cases have no `lines`.
    own_commits: bool = False


@dataclass(frozen=True)
class Model:
    options: tuple[str, ...]
    # Its features hold the answers of the models above it, so its examples need a binary with their new weights.
    needs_rebuild: bool = False


# The names are those of `cases.KINDS`.
SETS = {
    "queries": CaseSet(("find",)),
    "questions": CaseSet(("find",)),
    "history": CaseSet(("find", "next"), own_commits=True),
    "more-history": CaseSet(("find", "next"), own_commits=True),
    "issues": CaseSet(("find",)),
    "runs": CaseSet(("next",)),
    "polyglot": CaseSet(()),
    "polyglot-history": CaseSet(()),
    "apps": CaseSet(()),
    "turns": CaseSet(()),
}
MODELS = {
    "find": Model(("--starts", "3")),
    "next": Model(("--penalty", "0.003", "--steps", "3000"), needs_rebuild=True),
}
FOLDS = 4
WEIGHTS = "src/rank/model/weights"


@dataclass
class Refit:
    cases: Cases
    binary: Path
    out: Path
    # If any, only these are collected. A fit still takes all the examples that are there.
    sets: list[str]
    steps: list[str]
    reuse: bool
    rebuild: bool
    collected: set[Path] = field(default_factory=set)

    def run(self, models: list[str]) -> None:
        for model in models:
            is_rebuilt = self.rebuild and MODELS[model].needs_rebuild
            folder = self.cases.work / ("examples-rebuilt" if is_rebuilt else "examples")
            sets = [name for name, case_set in SETS.items() if model in case_set.models]
            if "collect" in self.steps:
                binary = self.build() if is_rebuilt else self.binary
                for name in sets:
                    if not self.sets or name in self.sets:
                        with timed(f"collect {name}"):
                            self.collect(binary, name, folder / name)
            if "fit" in self.steps:
                with timed(f"fit {model}"):
                    self.fit(model, [folder / name for name in sets])

    def collect(self, binary: Path, name: str, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for repo in self.cases.repos(name):
            for agent, rows in by_agent(self.cases.rows(name, repo)).items():
                path = folder / f"{name_of(repo)}{agent and '-'}{agent}.examples"
                if path not in self.collected and not (self.reuse and path.exists()):
                    self.collect_one(binary, name, repo, rows, path)
                    self.collected.add(path)

    def collect_one(self, binary: Path, name: str, repo: str, rows: list[Json], path: Path) -> None:
        print(f"collecting {name} of {repo}", file=sys.stderr)
        # The folds go by the checkout's name. The files are read from git's objects, so none is checked out.
        with checkout_of(self.cases.clones.of(repo), binary, name_of(repo)) as tree:
            if SETS[name].own_commits:
                tree.git("update-ref", "--no-deref", "HEAD", rows[-1]["id"])
                source = ["--commits", str(len(rows))]
            else:
                tree.git("update-ref", "--no-deref", "HEAD", rows[-1]["commit"])
                write_rows(path.with_suffix(".jsonl"), (row for row in rows if row["files"]))
                source = ["--cases", str(path.with_suffix(".jsonl"))]
            unfinished = path.with_suffix(".part")
            tree.brainbox("train", "collect", str(unfinished), "--group", name, *source)
            unfinished.replace(path)

    def fit(self, model: str, folders: list[Path]) -> None:
        examples: list[Path] = []
        for folder in folders:
            found = sorted(folder.glob("*.examples"))
            if not found:
                print(f"fitting {model} without {folder.name}: it has not been collected", file=sys.stderr)
            examples += found
        if not examples:
            sys.exit(f"there are no examples for {model}")
        self.out.mkdir(parents=True, exist_ok=True)
        weights = self.out / f"{model}.json"
        options = ["--folds", str(FOLDS), *MODELS[model].options, "--out", str(weights)]
        with tempfile.TemporaryDirectory() as home:
            command = [str(self.binary), "train", "fit", model, *map(str, examples), *options]
            done = subprocess.run(command, env={**os.environ, "HOME": home}, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"could not fit {model}")
        print(f"## `{model}`, on repositories left out of the fit\n\n{tables.of_fit(done.stdout)}\n", flush=True)
        print(f"wrote {weights}", file=sys.stderr)

    def build(self) -> Path:
        """Builds a copy of the project with the weights fitted so far, which leaves the checkout as it is."""
        if not (self.out / "find.json").exists():
            sys.exit(f"{self.out} has no find.json: fit it first, or pass --no-rebuild")
        copy = self.cases.work / "project"
        shutil.rmtree(copy, ignore_errors=True)
        for name in git.text(PROJECT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
            if (PROJECT / name).is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                # The times are kept, so that cargo does not build again what has not changed.
                shutil.copy2(PROJECT / name, copy / name)
        for model, about in MODELS.items():
            if not about.needs_rebuild and (self.out / f"{model}.json").exists():
                shutil.copy(self.out / f"{model}.json", copy / WEIGHTS)
        with timed("build"):
            if subprocess.run(["cargo", "build", "--release", "--target-dir", "../build"], cwd=copy).returncode:
                sys.exit("could not build with the new weights")
        return self.cases.work / "build/release/brainbox"


@contextmanager
def timed(step: str) -> Iterator[None]:
    def cpu_seconds() -> float:
        return sum(os.times()[:4])

    began, cpu_before = time.monotonic(), cpu_seconds()
    yield
    print(f"{step}: {time.monotonic() - began:.0f} s, {cpu_seconds() - cpu_before:.0f} s of CPU", file=sys.stderr)
