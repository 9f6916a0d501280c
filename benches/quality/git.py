"""Reads a clone's objects. Nothing here needs a work tree."""

from __future__ import annotations

import json
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

from scratch import Json


def attempt(clone: Path, *args: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", str(clone), "-c", "core.quotepath=off", "-c", "gc.auto=0", *args]
    return subprocess.run(command, input=stdin.encode(), capture_output=True)


def run(clone: Path, *args: str, stdin: str = "") -> bytes:
    done = attempt(clone, *args, stdin=stdin)
    if done.returncode:
        sys.exit(f"git {args[0]} failed in {clone}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def text(clone: Path, *args: str) -> str:
    return run(clone, *args).decode(errors="replace")


def succeeds(clone: Path, *args: str) -> bool:
    return attempt(clone, *args).returncode == 0


def has_commit(clone: Path, commit: str) -> bool:
    return succeeds(clone, "cat-file", "-e", f"{commit}^{{commit}}")


def commit_time(clone: Path, commit: str) -> int:
    return int(text(clone, "log", "-1", "--format=%ct", commit))


@lru_cache(32)
def tree(clone: Path, commit: str) -> dict[str, str]:
    """Each file's blob, by path."""
    entries = (entry.split("\t", 1) for entry in text(clone, "ls-tree", "-r", "-z", commit).split("\0") if entry)
    return {path: about.split()[2] for about, path in entries if " blob " in about}


def blobs(clone: Path, names: list[str]) -> list[bytes]:
    """Many objects from one process. One that the clone lacks is empty."""
    output = run(clone, "cat-file", "--batch", stdin="".join(f"{name}\n" for name in names))
    contents, at = [], 0
    for _ in names:
        end = output.index(b"\n", at)
        last_word, at = output[at:end].split()[-1], end + 1
        if last_word == b"missing":
            contents.append(b"")
        else:
            contents.append(output[at : at + int(last_word)])
            at += int(last_word) + 1
    return contents


def json_lines(clone: Path, commit: str, path: str) -> list[Json]:
    return [json.loads(line) for line in run(clone, "cat-file", "blob", f"{commit}:{path}").splitlines() if line]
