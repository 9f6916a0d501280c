#!/usr/bin/env python3
"""Replays agents' runs through `brainbox hook`, and measures how often its hints are given and are right.

The first rows are the hints as the hook gave them. The others show what each threshold would have given.

The runs are the `runs` cases of benches/quality. Those of one agent in one repository share a memory, in their order.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from quality.cases import Cases
from scratch import Checkout, Json, checkout_of

THRESHOLDS = [step / 20 for step in range(4, 20)]
# As in src/engine/hints.rs.
WORTH_NAMING = 0.03
PARTNERS_PER_TASK = 3
TOOLS = {"search": "Grep", "read": "Read", "edit": "Edit"}


@dataclass
class Guess:
    path: str
    confidence: float
    is_right: bool


@dataclass
class Replay:
    """What happened in one run. A guess for the prompt is right if the run edits the file, and a later one if the run
    goes on to open it."""

    hinted: list[Guess] = field(default_factory=list)
    partners: list[Guess] = field(default_factory=list)
    found: list[Guess] = field(default_factory=list)
    predicted: list[Guess] = field(default_factory=list)
    hint_length: int = 0


def replay(tree: Checkout, run: Json) -> Replay:
    def hook(name: str, **fields: object) -> str:
        reply = tree.brainbox("hook", "--client=claude-code", "--hints=all", stdin=tree.event(session, name, **fields))
        return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"]) if reply else ""

    def ask(*args: str, wanted: set[str], stdin: str = "") -> list[Guess]:
        results = json.loads(tree.brainbox(*args, "--json", "--no-learn", "--session", session, stdin=stdin))["results"]
        return [Guess(result["path"], result["confidence"], result["path"] in wanted) for result in results]

    def named(places: list[str], wanted: set[str]) -> list[Guess]:
        paths = [re.sub(r":\d+(-\d+)?( \S+)?$", "", place) for place in places]
        return [Guess(path, 1.0, path in wanted) for path in dict.fromkeys(paths)]

    session, prompt, steps = run["id"], run["query"], run["steps"]
    tree.move_to(run["commit"])
    edited = {step["path"] for step in steps if step["kind"] == "edit"}
    found = ask("find", "-n", "3", "-", wanted=edited, stdin=prompt)
    done = Replay(found=[guess for guess in found if guess.confidence >= WORTH_NAMING])
    hint = hook("UserPromptSubmit", prompt=prompt)
    done.hinted, done.hint_length = named(hint.splitlines()[1:], edited), len(hint)
    for at, step in enumerate(steps):
        given = {"file_path": step["path"]} if "path" in step else {"pattern": step["text"]}
        hint = hook("PostToolUse", tool_name=TOOLS[step["kind"]], tool_input=given)
        if "path" in step:
            later = {other["path"] for other in steps[at + 1 :] if "path" in other}
            done.partners += named(hint.splitlines()[1:2], later)
            done.predicted += ask("next", "-n", "1", wanted=later)
    hook("Stop")
    return done


def prompt_row(label: str, hints: list[list[Guess]]) -> str:
    given = [hint for hint in hints if hint]
    right = sum(any(guess.is_right for guess in hint) for hint in given)
    files = sum(map(len, given)) / max(len(given), 1)
    return f"{label:>8}  {share(len(given), len(hints))} get one  {share(right, len(given))} right  {files:.1f} files"


def partner_row(label: str, tasks: list[list[Guess]]) -> str:
    hints = [guess for task in tasks for guess in task]
    return f"{label:>8}  {len(hints):5} hints  {share(sum(guess.is_right for guess in hints), len(hints))} right"


def partners_at(threshold: float, done: Replay) -> list[Guess]:
    chosen: dict[str, Guess] = {}
    for guess in done.predicted:
        if guess.confidence >= threshold and all(guess.path != hinted.path for hinted in done.hinted):
            chosen.setdefault(guess.path, guess)
    return list(chosen.values())[:PARTNERS_PER_TASK]


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:5.1f} %" if whole else "    - %"


def report(replays: list[Replay]) -> None:
    print(f"Prompts, in {len(replays)} runs; a threshold is for the three best files together")
    print(prompt_row("hook", [done.hinted for done in replays]), end="")
    print(f"  at most {max(done.hint_length for done in replays)} characters")
    for threshold in THRESHOLDS:
        hints = [done.found if sum(guess.confidence for guess in done.found) >= threshold else [] for done in replays]
        print(prompt_row(f"{threshold:.2f}", hints))
    print("After a read or an edit")
    print(partner_row("hook", [done.partners for done in replays]))
    for threshold in THRESHOLDS:
        print(partner_row(f"{threshold:.2f}", [partners_at(threshold, done) for done in replays]))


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
