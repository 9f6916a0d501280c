"""A scratch project in which a real agent works, and the task by which every way of connecting one is judged."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clients import Client
from model import Call, Json, Model

FILES = {
    "src/socket.py": "import net\n\n\ndef open_websocket(url):\n    retries = 3\n    return net.dial(url, retries)\n",
    "src/ledger.py": "def total(entries):\n    scale = 1\n    return scale * sum(entries)\n",
    "src/net.py": "def dial(url, retries):\n    return url, retries\n",
    "README.md": "# A small service\n",
}
PROMPT = "Make open_websocket try harder"
# Only a tool can have shown the model this.
LEDGER_LINE = "return scale * sum(entries)"
# No word of this is in any file, so only experience can answer it.
RIDDLE = "quarterly invoices drift apart"


class Project:
    """A scratch repository and home directory, with a model to talk to."""

    def __init__(self, top: Path, model: Model, repositories: dict[str, dict[str, str]]) -> None:
        """`repositories` has the files of each, by its folder in the project."""
        self.top, self.root, self.home, self.model = top, top / "project", top / "home", model
        self.repositories = [self.root / folder for folder in repositories]
        for scratch in (self.home, top / "tmp"):
            scratch.mkdir()
        self.env = {"HOME": str(self.home), "TMPDIR": str(top / "tmp"), "PATH": os.environ["PATH"]}
        # On a busy machine, a hook's usual limit is too short.
        if limit := os.environ.get("BRAINBOX_HOOK_TIMEOUT_MS"):
            self.env["BRAINBOX_HOOK_TIMEOUT_MS"] = limit
        for folder, files in zip(self.repositories, repositories.values(), strict=True):
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
            git = ["git", "-C", str(folder), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
            for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
                self.run(*git, *arguments)

    def run(self, *command: str) -> str:
        done = subprocess.run(
            command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def move_to_a_new_work_tree(self) -> None:
        self.run("git", "worktree", "add", "-q", str(self.top / "task"))
        self.root = self.top / "task"

    def install(self, kind: type[Client]) -> Client:
        client = kind(self.home, self.root, self.model.url)
        self.env |= client.prepare()
        return client

    def converse(self, client: Client, prompt: str, calls: list[Call]) -> list[str]:
        """Runs the agent to its end. Returns the requests that the model got: one at first, and one after each call."""
        self.model.script, self.model.turns = list(calls), []
        output = self.run(*client.command(prompt))
        if self.model.script:
            raise AssertionError(f"{client.name} stopped before {self.model.script[0]}:\n{output}")
        return [json.dumps(turn) for turn in self.model.turns]

    def events(self, client: Client) -> list[Json]:
        events = map(json.loads, self.run("brainbox", "export").splitlines()[1:])
        return [event for event in events if event.get("agent") == client.name]

    def find(self, query: str) -> tuple[str, str]:
        answer = json.loads(self.run("brainbox", "find", "--json", "--no-learn", query))
        return answer["tier"], answer["results"][0]["path"]


@contextmanager
def project(repositories: dict[str, dict[str, str]] | None = None) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as top, Model() as model:
        scratch = Project(Path(top).resolve(), model, repositories or {".": FILES})
        try:
            yield scratch
        finally:
            for folder in (scratch.root, *scratch.repositories):
                scratch.run("brainbox", "--root", str(folder), "stop")
            model.shutdown()


class AgentTest(unittest.TestCase):
    def assert_first_sent_in(self, turns: list[str], turn: int, text: str) -> None:
        self.assertEqual(next((at for at, request in enumerate(turns) if text in request), None), turn, text)

    def check_a_task(self, work: Project, client: Client) -> None:
        """The connected agent gets the map, the hint and a tool's answer, and is learned from. Each happens once."""
        work.run("brainbox", "index")
        calls = [
            client.mcp("find", {"query": "total of the entries"}),
            client.shell("sed -n '1,2p' src/net.py"),
            *client.edit("src/socket.py", "    retries = 3", "    retries = 5"),
        ]
        turns = work.converse(client, PROMPT, calls)
        for hint in ("src/ (3)", "src/socket.py:4-6"):
            self.assertEqual(turns[0].count(hint), 1, hint)
        self.assert_first_sent_in(turns, 1, LEDGER_LINE)

        events = work.events(client)
        self.assertEqual(len({event.get("session") for event in events}), 1, events)
        self.assertEqual(sum(event.get("text") == "total of the entries" for event in events), 1, events)
        self.assertEqual(sum(event["kind"] == "prompt" for event in events), 1, events)
        uses = [(event["kind"], event.get("path"), event.get("line"), event.get("end_line")) for event in events]
        self.assertEqual(uses.count(("read", "src/net.py", 1, 2)), 1, uses)
        self.assertEqual(uses.count(("edit", "src/socket.py", 5, 5)), 1, uses)
        self.assertNotIn("warning  hook", work.run("brainbox", "doctor"))
