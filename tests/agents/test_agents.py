"""The real agents, connected by `brainbox setup` alone, work with a scripted model. Start this through ./run."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clients import CLIENTS, ClaudeCode, Client, Codex
from model import Call, Json, Model

FILES = {
    "src/socket.py": "import net\n\n\ndef open_websocket(url):\n    retries = 3\n    return net.dial(url, retries)\n",
    "src/ledger.py": "def total(entries):\n    scale = 1\n    return scale * sum(entries)\n",
    "src/net.py": "def dial(url, retries):\n    return url, retries\n",
    "README.md": "# A small service\n",
}
# No word of this is in any file, so only experience can answer it.
RIDDLE = "quarterly invoices drift apart"


class Project:
    """A scratch repository and home directory, with a model to talk to."""

    def __init__(self, top: Path, model: Model) -> None:
        self.root, self.home, self.model = top / "project", top / "home", model
        for folder in (self.root / "src", self.home, top / "tmp"):
            folder.mkdir(parents=True)
        for name, text in FILES.items():
            (self.root / name).write_text(text)
        self.env = {"HOME": str(self.home), "TMPDIR": str(top / "tmp"), "PATH": os.environ["PATH"]}
        self.run("git", "init", "-q")
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")

    def run(self, *command: str) -> str:
        done = subprocess.run(
            command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done.stdout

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
def project() -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as top, Model() as model:
        scratch = Project(Path(top).resolve(), model)
        try:
            yield scratch
        finally:
            scratch.run("brainbox", "stop")
            model.shutdown()


class RealAgents(unittest.TestCase):
    def assert_first_sent_in(self, turns: list[str], turn: int, text: str) -> None:
        self.assertEqual(next((at for at, request in enumerate(turns) if text in request), None), turn, text)

    def check_a_task(self, kind: type[Client], *scope: str) -> None:
        with project() as work:
            client = work.install(kind)
            work.run("brainbox", "setup", client.name, *scope)
            work.run("brainbox", "index")
            calls = [
                client.mcp("find", {"query": "total of the entries"}),
                client.shell("sed -n '1,2p' src/net.py"),
                *client.edit("src/socket.py", "    retries = 3", "    retries = 5"),
            ]
            turns = work.converse(client, "Make open_websocket try harder", calls)
            self.assert_first_sent_in(turns, 0, "most used files")
            self.assert_first_sent_in(turns, 0, "src/socket.py:4-6")
            self.assert_first_sent_in(turns, 1, "src/ledger.py:1: total (lines 1-3")

            events = work.events(client)
            self.assertEqual(len({event.get("session") for event in events}), 1, events)
            self.assertEqual(sum(event.get("text") == "total of the entries" for event in events), 1, events)
            uses = [(event["kind"], event.get("path"), event.get("line"), event.get("end_line")) for event in events]
            self.assertIn(("read", "src/net.py", 1, 2), uses)
            self.assertIn(("edit", "src/socket.py", 5, 5), uses)
            self.assertNotIn("warning  hook", work.run("brainbox", "doctor"))
            # The hooks have told all that the transcript holds.
            self.assertIn("0 of 1 sessions", work.run("brainbox", "import", "--from", client.name))

    def test_hints_tools_and_learning_with_project_settings(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name):
                self.check_a_task(kind)

    def test_hints_tools_and_learning_with_user_settings(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name):
                self.check_a_task(kind, "--user")

    def test_hints_tools_and_learning_with_shared_settings(self) -> None:
        self.check_a_task(ClaudeCode, "--shared")

    def test_one_agents_work_gives_the_next_a_wormhole(self) -> None:
        for teacher_kind, pupil_kind in zip(CLIENTS, CLIENTS[1:] + CLIENTS[:1], strict=True):
            with self.subTest(teacher=teacher_kind.name, pupil=pupil_kind.name), project() as work:
                teacher, pupil = work.install(teacher_kind), work.install(pupil_kind)
                work.run("brainbox", "setup")
                work.run("brainbox", "index")
                turns = work.converse(teacher, RIDDLE, teacher.edit("src/ledger.py", "    scale = 1", "    scale = 2"))
                self.assertNotIn("likely places", turns[0])
                self.assertEqual(work.find(RIDDLE), ("wormhole", "src/ledger.py"))
                self.assert_first_sent_in(work.converse(pupil, RIDDLE, []), 0, "best first:\\nsrc/ledger.py:1-3")

    def test_past_sessions_are_imported(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name), project() as work:
                client = work.install(kind)
                work.converse(client, RIDDLE, client.edit("src/ledger.py", "    scale = 1", "    scale = 2"))
                self.assertIn(f"import --from {client.name}", work.run("brainbox", "setup", client.name))
                self.assertIn("1 of 1 sessions", work.run("brainbox", "import", "--from", client.name))
                self.assertEqual(work.find(RIDDLE), ("wormhole", "src/ledger.py"))

    def test_the_commands_answer_inside_the_sandbox_of_codex(self) -> None:
        with project() as work:
            codex = work.install(Codex)
            work.run("brainbox", "index")
            wanted = {
                "touch .git/probe": "Read-only file system",
                "brainbox find open_websocket": "src/socket.py:4: open_websocket",
                "brainbox grep 'scale ='": "src/ledger.py:2:",
                "brainbox next src/socket.py": "src/net.py",
            }
            turns = work.converse(codex, "Look around", [codex.shell(command) for command in wanted])
            for turn, text in enumerate(wanted.values(), start=1):
                self.assert_first_sent_in(turns, turn, text)


if __name__ == "__main__":
    unittest.main(verbosity=2)
