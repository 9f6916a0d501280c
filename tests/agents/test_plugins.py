"""The plugins of this checkout, installed as the manual says, connect the real agents. Start this through ./run."""

from __future__ import annotations

import json
from pathlib import Path

from clients import ClaudeCode, Client, Codex, GeminiCli
from project import AgentTest, Project, project

CHECKOUT = Path(__file__).resolve().parents[2]
INSTALL: dict[type[Client], list[list[str]]] = {
    ClaudeCode: [
        ["claude", "plugin", "marketplace", "add", str(CHECKOUT)],
        ["claude", "plugin", "install", "brainbox@brainbox"],
    ],
    Codex: [["codex", "plugin", "marketplace", "add", str(CHECKOUT)], ["codex", "plugin", "add", "brainbox@brainbox"]],
    # The flag stands in for the answer to a question on the terminal.
    GeminiCli: [["gemini", "extensions", "install", str(CHECKOUT / "plugins/gemini-cli"), "--consent"]],
}


def with_plugin(work: Project, kind: type[Client]) -> Client:
    client = work.install(kind)
    for command in INSTALL[kind]:
        work.run(*command)
    return client


class Plugins(AgentTest):
    def test_a_plugin_alone_connects_a_new_work_tree(self) -> None:
        for kind in INSTALL:
            with self.subTest(kind.name), project() as work:
                client = with_plugin(work, kind)
                work.move_to_a_new_work_tree()
                client.root = work.root
                if isinstance(client, ClaudeCode):
                    client.server = "plugin_brainbox_brainbox"
                    # What Claude Code writes when the user answers "don't ask again".
                    approval = {"permissions": {"allow": [f"mcp__{client.server}__find"]}}
                    (work.root / ".claude").mkdir()
                    (work.root / ".claude/settings.local.json").write_text(json.dumps(approval))
                self.check_a_task(work, client)
                self.assertRegex(work.run("brainbox", "doctor"), f"ok +{client.name} +plugin in ~/[^:]+\n")

    def test_a_plugin_together_with_setup_records_and_hints_once(self) -> None:
        for kind in INSTALL:
            with self.subTest(kind.name), project() as work:
                client = with_plugin(work, kind)
                work.run("brainbox", "setup", client.name, "--allow-tools")
                self.check_a_task(work, client)
