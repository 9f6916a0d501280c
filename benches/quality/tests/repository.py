"""A small git repository for a test."""

import os
import subprocess
import tempfile
from pathlib import Path

from quality.clones import Clones


class Repository:
    name = "acme/shop"

    def __init__(self, test):
        folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.path, self.clones = folder / self.name, Clones(folder, may_fetch=False)
        self.path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *args, time=1_700_000_000):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_COMMITTER_DATE": f"{time} +0000"}
        command = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", *args]
        return subprocess.check_output(command, cwd=self.path, env=env, text=True).strip()

    def commit(self, message, files, **when):
        """A file whose content is None is deleted."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_text(content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message, **when)
        return self.git("rev-parse", "HEAD")
