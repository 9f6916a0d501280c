"""Finds a repository in a folder of clones, or clones it from GitHub."""

from __future__ import annotations

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from quality import git
from quality.sources import FORKS, Pin


@dataclass(frozen=True)
class Clones:
    folder: Path
    # A folder that the user gave is only read.
    may_fetch: bool

    def of(self, repo: str) -> Path:
        for name in (repo, FORKS.get(repo, repo)):
            flat = name.replace("/", "+")
            for path in (self.folder / flat / "repo", self.folder / flat, self.folder / name):
                if path.is_dir():
                    return path
        if not self.may_fetch:
            sys.exit(f"no clone of {repo} in {self.folder}")
        return self.download(repo)

    def download(self, repo: str) -> Path:
        print(f"cloning {repo}", file=sys.stderr)
        path = self.folder / repo.replace("/", "+")
        unfinished = self.folder / f"{path.name}.part"
        shutil.rmtree(unfinished, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        git.run(self.folder, "clone", "--bare", f"https://github.com/{repo}.git", unfinished.name)
        return unfinished.rename(path)

    def has(self, repo: str, commit: str) -> bool:
        """GitHub also serves commits that no branch holds any more, if they are asked for by name."""
        clone = self.of(repo)
        if git.has_commit(clone, commit):
            return True
        return self.may_fetch and git.succeeds(clone, "fetch", "origin", f"{commit}:refs/pins/{commit}")

    def at(self, pin: Pin) -> Path:
        if not self.has(pin.repo, pin.commit):
            sys.exit(f"the clone of {pin.repo} lacks commit {pin.commit}")
        return self.of(pin.repo)

    def fetch_pull_requests(self, repo: str) -> None:
        if self.may_fetch:
            git.run(self.of(repo), "fetch", "origin", "+refs/pull/*/head:refs/pull/*/head")
