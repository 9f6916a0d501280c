"""The real agents, connected by `brainbox setup` alone, work with a scripted model. Start this through ./run."""

from __future__ import annotations

from clients import CLIENTS, ClaudeCode, Client, Codex, CopilotCli, GeminiCli
from project import LEDGER_LINE, RIDDLE, AgentTest, project


class Setup(AgentTest):
    def check_setup(self, kind: type[Client], *scope: str) -> None:
        with project() as work:
            client = work.install(kind)
            if isinstance(client, ClaudeCode) and "--shared" in scope:
                # It heeds a project's shared permissions only once the project is trusted.
                client.answer_first_start()
            work.run("brainbox", "setup", client.name, "--allow-tools", *scope)
            self.check_a_task(work, client)
            if client.has_transcripts:
                # The hooks have told all that the transcript holds.
                self.assertIn("0 of 1 sessions", work.run("brainbox", "import", "--from", client.name))

    def test_hints_tools_and_learning_with_project_settings(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name):
                self.check_setup(kind)

    def test_hints_tools_and_learning_with_user_settings(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name):
                self.check_setup(kind, "--user")

    def test_hints_tools_and_learning_with_shared_settings(self) -> None:
        self.check_setup(ClaudeCode, "--shared")

    def test_copilot_cli_with_claude_codes_settings_alone_and_beside_its_own(self) -> None:
        for agents in (["claude-code"], ["claude-code", "copilot-cli"]):
            with self.subTest(agents), project() as work:
                copilot = work.install(CopilotCli)
                work.run("brainbox", "setup", "--shared", *agents)
                self.check_a_task(work, copilot)

    def test_a_run_with_no_approvals_gets_the_read_only_tools_once_they_are_allowed(self) -> None:
        for kind, program in ((ClaudeCode, ["claude"]), (GeminiCli, ["gemini", "-m", "gemini-2.5-pro"])):
            with self.subTest(kind.name), project() as work:
                client = work.install(kind)
                calls = [
                    client.mcp("find", {"query": "total of the entries"}),
                    client.mcp("feedback", {"verdict": "good", "path": "src/net.py", "query": RIDDLE}),
                ]
                for flags in ([], ["--allow-tools"]):
                    work.run("brainbox", "setup", client.name, "--user", *flags)
                    work.model.script, work.model.turns = list(calls), []
                    work.run(*program, "-p", "Look around")
                    self.assertEqual(LEDGER_LINE in str(work.model.turns[-1]), bool(flags))
                self.assertNotIn(RIDDLE, work.run("brainbox", "export"))

    def test_instructions_reach_the_model_and_hide_none_of_the_projects(self) -> None:
        for kind in CLIENTS:
            with self.subTest(kind.name), project() as work:
                client = work.install(kind)
                (work.root / "AGENTS.md").write_text("Mind the otters.\n")
                work.run("brainbox", "setup", client.name, "--instructions")
                request = work.converse(client, "Look around", [])[0]
                self.assertIn("brainbox uses SYMBOL", request)
                # Gemini CLI reads only GEMINI.md.
                self.assertEqual("Mind the otters." in request, kind is not GeminiCli)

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
        for kind in (kind for kind in CLIENTS if kind.has_transcripts):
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
