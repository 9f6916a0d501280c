"""Two agents' published runs on SWE-bench Verified, as searches, reads and edits."""

from __future__ import annotations

import json
import re
from collections.abc import Container, Iterator

from quality import git, sources
from quality.clones import Clones
from quality.derive import reports, shell
from scratch import Json

BASH_BLOCK = re.compile(r"```bash\s*\n(.*?)\n```", re.DOTALL)
FILE_TOOLS = {"read_text_file": "read", "edit_file": "edit", "write_file": "edit"}


def mini_swe_agent(run: Json, files: Container[str]) -> Iterator[Json]:
    for message in run["messages"]:
        # The agent refuses a reply that has several commands.
        if message["role"] == "assistant" and len(commands := BASH_BLOCK.findall(message["content"] or "")) == 1:
            yield from shell.steps(commands[0], files)


def vorflux(run: Json, files: Container[str]) -> Iterator[Json]:
    for entry in run["trajectory"]:
        tool, given = entry.get("tool"), entry.get("arguments")
        if not isinstance(given, dict):
            continue
        if tool == "bash_execute":
            yield from shell.steps(given.get("command", ""), files)
        elif tool in FILE_TOOLS and (path := shell.tracked(given.get("filePath", ""), files)):
            yield {"kind": FILE_TOOLS[tool], "path": path}
        elif tool in ("grep_search", "search_files") and given.get("pattern"):
            yield {"kind": "search", "text": given["pattern"]}


AGENTS = {
    "mini-swe-agent": (
        sources.MINI_SWE_AGENT,
        "swebench_results/20251118_gemini-3-pro-74pct/trajs/{id}/{id}.traj.json",
        mini_swe_agent,
    ),
    "vorflux": (
        sources.VORFLUX,
        "evaluation/verified/20250519_vorflux_opus46-code_gpt55h-review/trajs/{id}.json",
        vorflux,
    ),
}


def runs(clones: Clones, repo: str) -> list[Json]:
    """A row is the bug report's, with an `agent` and its `steps`."""
    rows = []
    for task in reports.issues(clones, repo):
        for agent, (pin, path, steps_of) in AGENTS.items():
            (content,) = git.blobs(clones.at(pin), [f"{pin.commit}:{path.format(id=task['id'])}"])
            if content and (steps := list(steps_of(json.loads(content), git.tree(clones.of(repo), task["commit"])))):
                rows.append({**task, "agent": agent, "steps": steps})
    return rows
