"""Claude Code's `@` picker, on a real terminal. Start this through ./run."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from clients import ClaudeCode
from project import FILES, RIDDLE, AgentTest, Project, project

PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, work: Project) -> None:
        self.work = work

    def tmux(self, *arguments: str) -> str:
        return self.work.run("tmux", "-u", "-S", str(self.work.top / "tmux"), *arguments)

    def type(self, text: str) -> None:
        """Replaces the prompt with `text`."""
        self.tmux("send-keys", "C-u")
        self.tmux("send-keys", "-l", text)

    def wait_for(self, *texts: str) -> None:
        deadline, screen = time.monotonic() + PATIENCE_SECONDS, ""
        while not all(text in screen for text in texts):
            if time.monotonic() > deadline:
                raise AssertionError(f"{texts} never showed:\n{screen}")
            time.sleep(0.2)
            screen = self.tmux("capture-pane", "-p").replace("\N{NO-BREAK SPACE}", " ")

    def wait_for_end(self) -> None:
        """tmux can miss the signal of a child's end, and then runs no `pane-died` hook."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.tmux("display", "-p", "#{pane_dead}").strip() != "1":
            if time.monotonic() > deadline:
                raise AssertionError("the program never ended")
            time.sleep(0.2)


@contextmanager
def claude_code(work: Project) -> Iterator[Terminal]:
    terminal = Terminal(work)
    terminal.tmux("new-session", "-d", "-x", "100", "-y", "40", "claude")
    try:
        terminal.wait_for("shift+tab")
        yield terminal
        terminal.type("/exit")
        terminal.wait_for("/exit")
        # The hooks of the session's end have to run while the project is still there.
        terminal.tmux("set", "-g", "remain-on-exit", "on", ";", "send-keys", "Enter")
        terminal.wait_for_end()
    finally:
        terminal.tmux("kill-server")


class Picker(AgentTest):
    def test_the_picker_finds_by_name_contents_and_memory(self) -> None:
        files = {"src/billing/invoice.py": "RATE = 2\n", "src/mail.py": "def attach_invoice(mail):\n    pass\n"}
        with project({".": FILES | files}) as work:
            claude = ClaudeCode(work.home, work.root, work.model.url)
            work.env |= claude.prepare()
            claude.answer_first_start()
            work.run("brainbox", "setup", claude.name)
            work.run("brainbox", "index")
            work.run("brainbox", "feedback", "good", "src/ledger.py", "--query", RIDDLE)

            with claude_code(work) as terminal:
                terminal.type("@")
                terminal.wait_for("+ README.md", "+ src/")
                terminal.type("@invoic")
                terminal.wait_for("+ src/billing/invoice.py", "+ src/mail.py", "+ src/ledger.py")
                terminal.type("@src/")
                terminal.wait_for("+ src/billing/\n", "+ src/net.py")
                terminal.type("@websock")
                terminal.wait_for("+ src/socket.py")
                terminal.tmux("send-keys", "Tab")
                terminal.wait_for("@src/socket.py")
            self.assertEqual({event["kind"] for event in work.events(claude)} - {"end"}, set())
            self.assertNotIn("websock", work.run("brainbox", "export"))
