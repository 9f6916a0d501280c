"""Real people's turns with Claude Code, from the `entire/checkpoints/v1` branch that some public repositories keep.

A row has the prompt (`query`), its `time`, `session` and `turn`, the reads and edits that followed (`steps`), the
existing files that were edited (`files`), and a `commit`. Transcripts do not hold HEAD, so that is the newest ancestor
of the checkpoint's commit that is older than the prompt: it never holds the answer, and lacks uncommitted work. Edits
made through the shell are missed. A prompt that may hold a credential is dropped, and no tool output is copied.
"""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from quality import git, sources
from quality.clones import Clones
from quality.sources import Pin
from scratch import Json

SECRET = re.compile(
    r"(?i)\b(sk|pk|rk)[-_][\w-]{16,}|\bgh[pousr]_\w{20,}|github_pat_|\bxox[a-z]-|\bAKIA\w{12}|\bAIza[\w-]{20}|"
    r"\beyJ[\w-]{15,}|PRIVATE KEY|://[^/\s:]+:[^/\s@]+@|bearer\s+[\w.-]{16,}|\b(0x)?[0-9a-f]{64}\b|"
    r"(password|passwd|passphrase|secret|token|api[_-]?key|mnemonic)\w*[\"']?\s*(=|:| is )\s*\S{4,}"
)
NOT_TYPED = re.compile(
    r"<(task-notification|local-command|bash-|teammate-message|system-reminder|user-prompt-submit)|"
    r"\[Request interrupted|This session is being continued|Caveat:|Stop hook feedback|Base directory for this skill|"
    r"Continue from where you left off|Tool loaded"
)
WRAPPER = re.compile(r"<(system[-_]\w+|ide_\w+)>.*?</\1>", re.DOTALL)
HOME = re.compile(r"/(Users|home)/[^/\s]+")
EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.[a-z]{2,}\b")
TOOLS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "Write": "edit"}


class Event(NamedTuple):
    time: float
    checkpoint: str
    kind: str
    text: str
    cwd: str


def relative(path: str, cwd: str, files: Container[str]) -> str | None:
    """The transcript knows the working directory, which may be a few folders below the root."""
    for _ in range(5):
        if (cwd.count("/") > 2 or cwd.startswith("/workspace")) and path.startswith(cwd + "/"):
            rest = re.sub(r"^(\.claude/worktrees|\.worktrees)/[^/]+/", "", path[len(cwd) + 1 :])
            if rest in files:
                return rest
        cwd = os.path.dirname(cwd)
    return None


def happenings(record: Json) -> Iterator[tuple[str, str]]:
    """What a person typed, and the files that tools used. A subagent's message is wrapped in a progress record."""
    inner = record.get("data", {}).get("message") if record.get("type") == "progress" else record
    message = inner.get("message") if isinstance(inner, dict) else None
    content = message.get("content") if isinstance(message, dict) else None
    given: list[object] = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    parts = [part for part in given if isinstance(part, dict)]
    is_person = record.get("type") == "user" and not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
    if is_person and not any(part.get("type") == "tool_result" for part in parts):
        text = WRAPPER.sub("", "\n".join(part.get("text", "") for part in parts if part.get("type") == "text")).strip()
        if "<command-name>" in text:
            yield "prompt", " ".join(re.findall(r"<command-(?:name|args)>(.*?)</", text, re.DOTALL)).strip()
        elif text and not NOT_TYPED.match(text):
            yield "prompt", text
    for part in parts:
        if part.get("type") == "tool_use" and isinstance(part.get("input"), dict) and part.get("name") in TOOLS:
            yield TOOLS[part["name"]], str(part["input"].get("file_path"))


def transcripts(clone: Path, commit: str) -> dict[str, list[Event]]:
    """Each checkpoint repeats its session so far, so the shortest that holds a record is that record's."""
    sessions: defaultdict[str, list[Event]] = defaultdict(list)
    seen: set[str] = set()
    entries = [line.split(None, 4) for line in git.text(clone, "ls-tree", "-r", "-l", commit).splitlines()]
    blobs = [entry for entry in entries if entry[4].endswith("/full.jsonl") and entry[3].isdigit()]
    for _, _, blob, _, path in sorted(blobs, key=lambda entry: int(entry[3])):
        for line in git.text(clone, "cat-file", "blob", blob).split("\n"):
            try:
                record = json.loads(line)
                time = datetime.fromisoformat(record["timestamp"]).timestamp()
                session, uuid = record["sessionId"], record["uuid"]
            except (ValueError, KeyError, TypeError):
                continue
            if uuid not in seen:
                seen.add(uuid)
                checkpoint, cwd = path[:13].replace("/", ""), record.get("cwd") or ""
                sessions[session] += [Event(time, checkpoint, kind, text, cwd) for kind, text in happenings(record)]
    return sessions


def history(clone: Path) -> tuple[dict[str, tuple[int, str]], dict[str, str]]:
    """Each commit's time and first parent, and the oldest commit that names each checkpoint."""
    commits: dict[str, tuple[int, str]] = {}
    linked: dict[str, str] = {}
    log = git.text(clone, "log", "--exclude=refs/*/entire/*", "--all", "--format=%H %ct %P%n%B%x00")
    for entry in log.split("\0"):
        head, _, body = entry.strip().partition("\n")
        if head:
            commit, time, *parents = head.split()
            commits[commit] = int(time), parents[0] if parents else ""
            linked |= dict.fromkeys(re.findall(r"Entire-Checkpoint: (\w{12})", body), commit)
    return commits, linked


def exchanges(events: list[Event]) -> list[tuple[Event, list[Event]]]:
    """Each prompt, with the uses of files that followed it."""
    found: list[tuple[Event, list[Event]]] = []
    for event in sorted(events, key=lambda event: event.time):
        if event.kind == "prompt":
            found.append((event, []))
        elif found:
            found[-1][1].append(event)
    return found


def steps_of(uses: list[Event], files: Container[str]) -> list[Json]:
    steps = [{"kind": use.kind, "path": path} for use in uses if (path := relative(use.text, use.cwd, files))]
    return [step for step, _ in groupby(steps)]


def without_names(prompt: str) -> str:
    return HOME.sub("~", EMAIL.sub("EMAIL", prompt))


def turns(clones: Clones, repo: str) -> list[Json]:
    pin = next(pin for pin in sources.TURNS if pin.repo == repo)
    clone = clones.at(pin)
    clones.at(Pin(repo, sources.TURNS[pin]))
    # Work that was squashed into the default branch keeps its own commits only in its pull request.
    clones.fetch_pull_requests(repo)
    commits, linked = history(clone)
    rows: list[Json] = []
    for session, events in transcripts(clone, sources.TURNS[pin]).items():
        for number, (prompt, uses) in enumerate(exchanges(events)):
            commit = linked.get(prompt.checkpoint, pin.commit)
            while commit in commits and commits[commit][0] >= int(prompt.time):
                commit = commits[commit][1]
            if commit not in commits or SECRET.search(prompt.text):
                continue
            steps = steps_of(uses, git.tree(clone, commit))
            edited = list(dict.fromkeys(step["path"] for step in steps if step["kind"] == "edit"))
            when = {"time": int(prompt.time), "session": session, "turn": number, "commit": commit}
            rows.append({**when, "query": without_names(prompt.text), "steps": steps, "files": edited})
    return sorted(rows, key=lambda row: (row["time"], row["turn"]))
