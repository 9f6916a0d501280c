"""Short, model-labelled questions: semble's benchmark, and this project's own."""

from __future__ import annotations

import json
from pathlib import Path

from quality import git, sources
from quality.clones import Clones
from quality.sources import Pin
from scratch import Json

OWN = Path(__file__).parents[2] / "questions.jsonl"


def semble(clones: Clones, repo: str) -> list[Json]:
    def read(path: str) -> list[Json]:
        name = f"{sources.SEMBLE.commit}:benchmarks/{path}"
        return list(json.loads(git.text(clones.at(sources.SEMBLE), "cat-file", "blob", name)))

    about = next(entry for entry in read("repos.json") if entry["url"].removesuffix(".git").endswith(f"/{repo}"))
    commit, under = about["revision"], about.get("benchmark_root")
    tree, rows = git.tree(clones.at(Pin(repo, commit)), commit), []
    for question in read(f"annotations/{about['name']}.json"):
        labels = question["relevant"] + question.get("secondary", [])
        paths = dict.fromkeys(label if isinstance(label, str) else label["path"] for label in labels)
        if files := [path for path in paths if path in tree]:
            glob = f"{under}/**" if under else None
            rows.append({"commit": commit, "query": question["query"], "files": files, "glob": glob})
    return rows


def own_by_repo() -> dict[str, list[Json]]:
    upstreams = {fork: upstream for upstream, fork in sources.FORKS.items()}
    by_repo: dict[str, list[Json]] = {}
    for row in map(json.loads, OWN.read_bytes().splitlines()):
        by_repo.setdefault(upstreams.get(row["repo"], row["repo"]), []).append(row)
    return by_repo


def own(clones: Clones, repo: str) -> list[Json]:
    rows = own_by_repo()[repo]
    for commit in {row["commit"] for row in rows}:
        clones.at(Pin(repo, commit))
    return rows
