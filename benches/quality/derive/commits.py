"""A commit's subject asks, at its parent, for the files that it changed."""

from __future__ import annotations

import re

from quality import git
from quality.clones import Clones
from quality.patch import changed_lines
from quality.sources import Pin
from scratch import Json

CHORE = re.compile(r"\b(bump|deps|release|changelog|pre-commit|revert)\b", re.IGNORECASE)
LEDGER = re.compile(r"(^|/)(change|news|authors|release.?notes)|\.lock$|-lock\.|go\.sum$", re.IGNORECASE)
# A commit with more files, or a subject with fewer words, does not ask one clear question.
MAX_FILES, MIN_WORDS = 12, 4
COMMITS_PER_CASE = 8


def recent(clones: Clones, pin: Pin, count: int) -> list[Json]:
    """The last `count` ordinary commits, oldest first."""
    clone = clones.at(pin)
    rows: list[Json] = []
    options = ("--no-merges", "--name-only", "--format=%x01%H%x02%P%x02%s%x02", f"-n{count * COMMITS_PER_CASE}")
    for entry in git.text(clone, "log", "--no-renames", "--diff-filter=M", *options, pin.commit).split("\x01")[1:]:
        commit, parent, subject, names = entry.split("\x02")
        files = [name for name in names.split("\n") if name and not LEDGER.search(name)]
        if parent and 1 <= len(files) <= MAX_FILES and len(subject.split()) >= MIN_WORDS and not CHORE.search(subject):
            rows.append({"id": commit, "commit": parent, "query": subject, "files": files})
    rows = rows[:count][::-1]
    for row in rows:
        # Unlike `git diff`, this does not heed the user's settings. It fails if the clone lacks a large file.
        diff = ("--literal-pathspecs", "diff-tree", "-p", "-U0", row["commit"], row["id"], "--", *row["files"])
        done = git.attempt(clone, *diff)
        row["lines"] = {} if done.returncode else changed_lines(done.stdout.decode(errors="replace"))
    return rows
