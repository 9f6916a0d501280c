"""How to point each real agent at the scripted model, and what its tools are called. None of it involves brainbox."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from pathlib import Path

from model import Call, Json


class Client(ABC):
    name: str
    has_transcripts = True
    """Whether brainbox can import them."""

    def __init__(self, home: Path, root: Path, url: str) -> None:
        self.home, self.root, self.url = home, root, url

    @abstractmethod
    def prepare(self) -> dict[str, str]:
        """Writes the user's settings, and returns the environment to run in."""

    @abstractmethod
    def command(self, prompt: str) -> list[str]: ...

    @abstractmethod
    def mcp(self, tool: str, arguments: Json) -> Call: ...

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> list[Call]:
        """The calls that replace one line, with the read that some agents demand first."""

    def write_settings(self, path: str, text: str) -> None:
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)


class ClaudeCode(Client):
    name = "claude-code"
    server = "brainbox"

    def prepare(self) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def answer_first_start(self) -> None:
        """Writes what a user's answers on a terminal would, the trust in this project among them."""
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(self.root): {"hasTrustDialogAccepted": True}},
        }
        self.write_settings(".claude.json", json.dumps(answers))

    def command(self, prompt: str) -> list[str]:
        return ["claude", "-p", prompt, "--permission-mode", "acceptEdits"]

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__{self.server}__{tool}", arguments)

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def edit(self, path: str, old: str, new: str) -> list[Call]:
        file = {"file_path": str(self.root / path)}
        return [Call("Read", file), Call("Edit", {**file, "old_string": old, "new_string": new})]


class Codex(Client):
    name = "codex"

    def prepare(self) -> dict[str, str]:
        settings = [
            'model_provider = "scripted"',
            f'model_providers.scripted = {{ name = "scripted", base_url = "{self.url}/v1", env_key = "MODEL_KEY" }}',
            "analytics.enabled = false",
            f'[projects."{self.root}"]',
            'trust_level = "trusted"',
        ]
        self.write_settings(".codex/config.toml", "\n".join(settings) + "\n")
        return {"MODEL_KEY": "dummy"}

    def command(self, prompt: str) -> list[str]:
        # The flag stands in for the user's approval with /hooks, which needs a terminal.
        flags = ["--dangerously-bypass-hook-trust"]
        if not (self.root / ".git").exists():
            # Codex does not start without it.
            flags.append("--skip-git-repo-check")
        return ["codex", "exec", "-s", "workspace-write", *flags, "-m", "gpt-5.5", prompt]

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(tool, arguments, namespace="mcp__brainbox")

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def edit(self, path: str, old: str, new: str) -> list[Call]:
        return [Call("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")]


class GeminiCli(Client):
    name = "gemini-cli"

    def prepare(self) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.write_settings(".gemini/settings.json", json.dumps(settings))
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def command(self, prompt: str) -> list[str]:
        # With no terminal to ask on, this is how a user approves the edits and shell commands.
        return ["gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt]

    def mcp(self, tool: str, arguments: Json) -> Call:
        # Gemini CLI offers its model this argument for every tool, and passes it on.
        return Call(f"mcp_brainbox_{tool}", arguments | {"wait_for_previous": True})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def edit(self, path: str, old: str, new: str) -> list[Call]:
        return [Call("replace", {"file_path": path, "instruction": "fix", "old_string": old, "new_string": new})]


class Opencode(Client):
    name = "opencode"

    def prepare(self) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": "dummy"},
            "models": {"model": {"tool_call": True}},
        }
        settings = {"model": "scripted/model", "share": "disabled", "provider": {"scripted": provider}}
        self.write_settings(".config/opencode/opencode.json", json.dumps(settings))
        switches = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
        return {"npm_config_offline": "true"} | {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches}

    def command(self, prompt: str) -> list[str]:
        return ["opencode", "run", prompt]

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"brainbox_{tool}", arguments)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "look"})

    def edit(self, path: str, old: str, new: str) -> list[Call]:
        return [Call("read", {"filePath": path}), Call("edit", {"filePath": path, "oldString": old, "newString": new})]


class CopilotCli(Client):
    name = "copilot-cli"
    has_transcripts = False

    def prepare(self) -> dict[str, str]:
        self.write_settings(".copilot/config.json", json.dumps({"trustedFolders": [str(self.root)]}))
        return {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1", "COPILOT_MODEL": "scripted"}

    def command(self, prompt: str) -> list[str]:
        return ["copilot", "-p", prompt, "--allow-tool", "write", "--allow-tool", "shell"]

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"brainbox-{tool}", arguments)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "look"})

    def edit(self, path: str, old: str, new: str) -> list[Call]:
        return [Call("edit", {"path": str(self.root / path), "old_str": old, "new_str": new})]


CLIENTS: list[type[Client]] = [ClaudeCode, Codex, GeminiCli, Opencode, CopilotCli]
