"""The kinds of cases, and the folder in which they are kept once derived."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from quality import sources
from quality.clones import Clones
from quality.derive import commits, questions, reports, runs, turns
from quality.sources import Pin
from scratch import Json

PROJECT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Kind:
    repos: list[str]
    derive: Callable[[Clones, str], list[Json]]


def histories(pins: list[Pin], count: int, before: int = 0) -> Kind:
    """The `count` commits of each repository that come before its newest `before`."""
    by_repo = {pin.repo: pin for pin in pins}

    def derive(clones: Clones, repo: str) -> list[Json]:
        rows = commits.recent(clones, by_repo[repo], count + before)
        return rows[: max(0, len(rows) - before)]

    return Kind(list(by_repo), derive)


KINDS = {
    "queries": Kind(sources.QUERIES, questions.semble),
    "questions": Kind(list(questions.own_by_repo()), questions.own),
    "history": histories(sources.HISTORY, 200),
    "more-history": histories(sources.MORE_HISTORY, 150),
    "polyglot-history": histories(sources.POLYGLOT_HISTORY, 100),
    "apps": histories(sources.APPS, 200),
    "older-apps": histories(sources.APPS, 350, before=200),
    "turns-history": histories(list(sources.TURNS), 150),
    "issues": Kind(sources.ISSUES, reports.issues),
    "polyglot": Kind(sources.POLYGLOT, reports.polyglot),
    "runs": Kind(sources.ISSUES, runs.runs),
    "turns": Kind([pin.repo for pin in sources.TURNS], turns.turns),
}


@dataclass(frozen=True)
class Cases:
    work: Path
    clones: Clones
    only: list[str]

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("--clones", type=Path, metavar="DIR", help="take the repositories from here, and clone nothing")
        add("--work", type=Path, metavar="DIR", default=PROJECT / "target/quality", help="default: target/quality")
        add("--only", action="append", default=[], metavar="NAME", help="just this repository; may be repeated")

    @classmethod
    def from_options(cls, args: argparse.Namespace) -> Cases:
        if unknown := set(args.only) - {name_of(repo) for kind in KINDS.values() for repo in kind.repos}:
            sys.exit(f"no cases are from a repository named {min(unknown)}")
        clones = Clones((args.clones or args.work / "clones").resolve(), may_fetch=not args.clones)
        return cls(args.work.resolve(), clones, args.only)

    def repos(self, kind: str) -> list[str]:
        return [repo for repo in KINDS[kind].repos if not self.only or name_of(repo) in self.only]

    def rows(self, kind: str, repo: str) -> list[Json]:
        path = self.work / "cases" / kind / f"{name_of(repo)}.jsonl"
        if not path.exists():
            print(f"deriving {kind} of {repo}", file=sys.stderr)
            write_rows(path, ({**row, "repo": repo} for row in KINDS[kind].derive(self.clones, repo)))
        return [json.loads(line) for line in path.read_bytes().splitlines()]

    def series(self, kind: str) -> Iterator[tuple[str, list[Json]]]:
        """A repository, and rows that share one memory."""
        for repo in self.repos(kind):
            yield from ((repo, rows) for rows in by_agent(self.rows(kind, repo)).values())


def by_agent(rows: list[Json]) -> dict[str, list[Json]]:
    """The agents did the same tasks, so one's memory would give away the other's answers."""
    groups: dict[str, list[Json]] = {}
    for row in rows:
        groups.setdefault(row.get("agent", ""), []).append(row)
    return groups


def name_of(repo: str) -> str:
    return repo.split("/")[1]


def write_rows(path: Path, rows: Iterable[Json]) -> None:
    """All or nothing, since a file that is there is trusted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text("".join(json.dumps(row) + "\n" for row in rows))
    unfinished.replace(path)
