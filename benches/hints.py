#!/usr/bin/env python3
"""Replays agents' runs through `brainbox hook`, and measures how often its hints are given and are right.

The runs are the `runs` cases of benches/quality. Those of one agent in one repository share a memory, in their order.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from quality.cases import Cases
from scratch import Checkout, Json, checkout_of

TOOLS = {"search": "Grep", "read": "Read", "edit": "Edit"}


@dataclass
class Replay:
    """Whether each hinted file was right. One for the prompt is if the run edits it, and a later one if the run goes on
    to open it."""

    for_prompt: list[bool]
    after_use: list[bool]


def replay(tree: Checkout, run: Json) -> Replay:
    def hook(name: str, **fields: object) -> str:
        reply = tree.brainbox("hook", "--client=claude-code", "--hints=all", stdin=tree.event(session, name, **fields))
        return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"]) if reply else ""

    def judge(places: list[str], wanted: set[str]) -> list[bool]:
        paths = [re.sub(r":\d+(-\d+)?( \S+)?$", "", place) for place in places]
        return [path in wanted for path in dict.fromkeys(paths)]

    session, steps = run["id"], run["steps"]
    tree.move_to(run["commit"])
    edited = {step["path"] for step in steps if step["kind"] == "edit"}
    done = Replay(judge(hook("UserPromptSubmit", prompt=run["query"]).splitlines()[1:], edited), [])
    for at, step in enumerate(steps):
        given = {"file_path": step["path"]} if "path" in step else {"pattern": step["text"]}
        hint = hook("PostToolUse", tool_name=TOOLS[step["kind"]], tool_input=given)
        later = {other["path"] for other in steps[at + 1 :] if "path" in other}
        done.after_use += judge(hint.splitlines()[1:2], later)
    hook("Stop")
    return done


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f} %" if whole else "- %"


def report(replays: list[Replay]) -> None:
    given = [done.for_prompt for done in replays if done.for_prompt]
    right, files = sum(map(any, given)), sum(map(len, given)) / max(len(given), 1)
    print(f"On a prompt: {len(given)} of {len(replays)} runs, {files:.1f} files, {share(right, len(given))} right")
    later = [is_right for done in replays for is_right in done.after_use]
    print(f"After a read or an edit: {len(later)} hints, {share(sum(later), len(later))} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    Cases.add_options(parser)
    parser.add_argument("--binary", type=Path, default=Path("target/release/brainbox"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="replay every Nth run")
    args = parser.parse_args()

    cases = Cases.from_options(args)
    replays: list[Replay] = []
    for repo, runs in cases.series("runs"):
        print(repo, runs[0]["agent"], file=sys.stderr)
        with checkout_of(cases.clones.of(repo), args.binary) as tree:
            # This measures what hints say. How soon they come is for hook_time.py.
            tree.env["BRAINBOX_HOOK_TIMEOUT_MS"] = "60000"
            replays += [replay(tree, run) for run in runs[:: args.every]]
    if not replays:
        sys.exit("no run was replayed")
    report(replays)


if __name__ == "__main__":
    main()
