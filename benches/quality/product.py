"""The binary under test, through its command line."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scratch import Checkout, Json


@dataclass
class Answer:
    paths: list[str]
    confidence: float
    is_wormhole: bool
    results: list[Json]


class Product:
    def __init__(self, tree: Checkout) -> None:
        self.tree = tree
        # This measures what hints say. How soon they come is for hook_time.py.
        tree.env["BRAINBOX_HOOK_TIMEOUT_MS"] = "10000"

    def move_to(self, commit: str) -> None:
        self.tree.move_to(commit)

    def ask(self, *args: str, stdin: str = "") -> Answer:
        reply = json.loads(self.tree.brainbox(*args, "--json", "--no-learn", stdin=stdin))
        paths = list(dict.fromkeys(result["path"] for result in reply["results"]))
        return Answer(paths, reply["confidence"], reply.get("tier") == "wormhole", reply["results"])

    def find(self, query: str, *options: str, limit: int = 10) -> Answer:
        return self.ask("find", "-", "-n", str(limit), *options, stdin=query)

    def next(self, session: str) -> Answer:
        return self.ask("next", "-n", "10", "--session", session)

    def record(self, session: str, events: Iterable[Json]) -> None:
        lines = (json.dumps({"session": session, **event}) + "\n" for event in events)
        self.tree.brainbox("record", "--stdin", stdin="".join(lines))

    def hook(self, session: str, event: str, **fields: str) -> str:
        """What the model is told for one of Claude Code's events."""
        reply = self.tree.brainbox("hook", "--client=claude-code", stdin=self.tree.event(session, event, **fields))
        return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"]) if reply.strip("{} \n") else ""

    def hinted(self, session: str, prompt: str) -> list[str]:
        """The first three files that a prompt's hint names: each opens a line, alone or before its line numbers."""
        hint = self.hook(session, "UserPromptSubmit", prompt=prompt)
        starts = (re.split(r":\d| ", line)[0][:250] for line in hint.splitlines())
        return list(dict.fromkeys(start for start in starts if start and (self.tree.root / start).is_file()))[:3]

    def set_clock(self, seconds: int) -> None:
        """Runs brainbox at another time from now on. The first call must come before the daemon starts."""
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if not library:
            sys.exit("this suite needs libfaketime")
        clock = Path(self.tree.env["HOME"], "clock")
        clock.with_suffix(".new").write_text(f"{seconds - int(time.time()):+}")
        clock.with_suffix(".new").replace(clock)
        self.tree.env |= {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(clock),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }
