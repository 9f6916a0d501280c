"""Bug reports with their real fixes: SWE-bench in Python, and Multi-SWE-bench in six other languages."""

from __future__ import annotations

import hashlib
import re
import sys
from functools import cache

from quality import git, sources
from quality.clones import Clones
from quality.patch import changed_lines
from scratch import Json

CODE = re.compile(r"\.(c|cc|cpp|h|hpp|go|java|jq|js|rs|ts)$")
# Tests, documents and examples, and the single headers that some libraries generate from their sources.
NOT_THE_FIX = re.compile(r"(^|/)(tests?|docs?|examples?|benches|benchmarks?|single_?(include|header))/|_test\.go$")


@cache
def swe_bench(clones: Clones) -> list[Json]:
    """A task that is in both sets counts as Lite's."""
    tasks: dict[str, Json] = {}
    for part in ("lite", "verified"):
        path = f"data/swebench_{part}.jsonl"
        for task in git.json_lines(clones.at(sources.SWE_BENCH), sources.SWE_BENCH.commit, path):
            if part == "lite" or is_in_used_half(task["instance_id"]):
                tasks.setdefault(task["instance_id"], {**task, "set": part})
    return list(tasks.values())


def is_in_used_half(task_id: str) -> bool:
    """Half of Verified is never fitted on or tuned against, so that it can still test a finished ranker."""
    return hashlib.sha256(task_id.encode()).digest()[0] % 2 == 0


def issues(clones: Clones, repo: str) -> list[Json]:
    rows = [
        {
            "id": task["instance_id"],
            "set": task["set"],
            "commit": task["base_commit"],
            "query": task["problem_statement"],
            "lines": changed_lines(task["patch"]),
        }
        for task in swe_bench(clones)
        if task["repo"] == repo
    ]
    return in_order(clones, repo, rows)


def polyglot(clones: Clones, repo: str) -> list[Json]:
    clone, commit = clones.at(sources.MULTI_SWE_BENCH), sources.MULTI_SWE_BENCH.commit
    name = f"/{repo.replace('/', '__')}_dataset.jsonl".lower()
    paths = (path for path in git.tree(clone, commit) if path.startswith("MSWE-agent/data/"))
    rows = [
        {
            "id": task["instance_id"],
            "commit": task["base"]["sha"],
            "query": "\n\n".join(f"{issue['title']}\n{issue['body'] or ''}" for issue in task["resolved_issues"]),
            "lines": {path: lines for path, lines in changed_lines(task["fix_patch"]).items() if is_source(path)},
        }
        for task in git.json_lines(clone, commit, next(path for path in paths if path.lower().endswith(name)))
    ]
    return in_order(clones, repo, rows)


def is_source(path: str) -> bool:
    return bool(CODE.search(path)) and not NOT_THE_FIX.search(path)


def in_order(clones: Clones, repo: str, rows: list[Json]) -> list[Json]:
    """Oldest first, so that a replay never knows the future. A fix that only adds files has nothing to find."""
    kept = []
    for row in rows:
        if not clones.has(repo, row["commit"]):
            print(f"leaving out {row['id']}: the clone lacks its commit", file=sys.stderr)
        elif row["lines"]:
            kept.append({**row, "files": list(row["lines"]), "time": git.commit_time(clones.of(repo), row["commit"])})
    return sorted(kept, key=lambda row: (row["time"], row["id"]))
