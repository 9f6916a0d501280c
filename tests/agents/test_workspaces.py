"""The real agents outside one plain checkout: in a work tree, and above two clones. Start this through ./run."""

from __future__ import annotations

import json

from clients import CLIENTS, ClaudeCode
from model import Call
from project import FILES, PROMPT, RIDDLE, AgentTest, project

CLONES = {
    "api": FILES,
    "web": {"src/cart.js": "export function emptyBasket(cart) {\n  cart.items = [];\n}\n", "README.md": "# A shop\n"},
}


class Workspaces(AgentTest):
    def test_a_session_that_moves_to_a_work_tree_is_answered_from_there(self) -> None:
        with project() as work:
            claude = work.install(ClaudeCode)
            work.run("brainbox", "setup", claude.name, "--allow-tools")
            work.run("brainbox", "index")
            tree = work.root / ".claude/worktrees/task"
            new_file = {"file_path": str(tree / "src/kiln.py"), "content": "def vent_kiln():\n    return 1\n"}
            calls = [
                Call("EnterWorktree", {"name": "task"}),
                Call("Write", new_file),
                claude.mcp("find", {"query": "vent_kiln"}),
                claude.mcp("grep", {"pattern": "return 1$"}),
            ]
            turns = work.converse(claude, "Add a kiln", calls)
            self.assertFalse((work.root / "src/kiln.py").exists())
            self.assert_first_sent_in(turns, 3, "1\\tdef vent_kiln")
            self.assert_first_sent_in(turns, 4, "src/kiln.py:2:")
            self.assertIn("src/kiln.py", [event.get("path") for event in work.events(claude)])

    def test_a_folder_of_two_clones_is_one_workspace(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name), project(CLONES) as work:
                client = work.install(kind)
                work.run("brainbox", "setup", client.name, "--allow-tools")
                work.run("brainbox", "index")
                turns = work.converse(client, PROMPT, [client.mcp("find", {"query": "empty the basket"})])
                self.assert_first_sent_in(turns, 0, "api/src/socket.py:4-6")
                self.assert_first_sent_in(turns, 1, "web/src/cart.js:1")

                work.converse(client, RIDDLE, client.edit("api/src/ledger.py", "    scale = 1", "    scale = 2"))
                self.assertEqual(work.find(RIDDLE), ("wormhole", "api/src/ledger.py"))
                inside = json.loads(work.run("brainbox", "--root", "api", "find", "--json", "--no-learn", RIDDLE))
                self.assertEqual((inside["tier"], inside["results"][0]["path"]), ("wormhole", "src/ledger.py"))
