"""A throwaway checkout with a home directory of its own, for benchmarks that drive the binary."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Checkout:
    def __init__(self, binary: Path, top: Path, name: str = "tree") -> None:
        self.binary, self.root = binary.resolve(), top / name
        self.env = {"HOME": str(top), "PATH": os.environ["PATH"]}
        self.root.mkdir()

    def git(self, *args: str) -> str:
        return subprocess.run(["git", *args], cwd=self.root, capture_output=True, text=True).stdout.strip()

    def brainbox(self, *args: str, stdin: str = "") -> str:
        done = subprocess.run(
            [self.binary, *args], cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True
        )
        if done.returncode > 1 or done.returncode < 0:
            sys.exit(f"brainbox {args[0]} failed: {done.stderr}")
        return done.stdout

    def move_to(self, commit: str) -> None:
        # A partial clone may lack a large file, which fails the checkout of that file alone.
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        if self.git("rev-parse", "HEAD") != commit:
            sys.exit(f"cannot check out {commit}")
        self.brainbox("index")

    def event(self, session: str, name: str, **fields: object) -> str:
        """A hook event, as Claude Code would send it."""
        return json.dumps({"session_id": session, "cwd": str(self.root), "hook_event_name": name, **fields})


@contextmanager
def checkout_of(clone: Path, binary: Path, name: str = "tree") -> Iterator[Checkout]:
    """It borrows the clone's objects and has none of its refs, so the commits after the one checked out are unseen."""
    with tempfile.TemporaryDirectory() as top:
        tree = Checkout(binary, Path(top).resolve(), name)
        objects = tree.git("-C", str(clone.resolve()), "rev-parse", "--path-format=absolute", "--git-path", "objects")
        if not objects:
            sys.exit(f"{clone} is not a git repository")
        tree.git("init", "--quiet")
        (tree.root / ".git/objects/info/alternates").write_text(objects)
        try:
            yield tree
        finally:
            tree.brainbox("stop")
