#!/usr/bin/env python3
"""Times `brainbox hook` as a whole process, from spawn to exit, on a checkout of CLONE with a warm daemon.

Prompts are the subjects of the latest commits, and the `query` of each line of --tasks. `true` shows what spawning a
process costs in the same run.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from scratch import Checkout, checkout_of

ROUNDS = 200


def milliseconds(tree: Checkout, command: list[str], stdin: str) -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=tree.root, env=tree.env, input=stdin.encode(), capture_output=True, check=True)
    elapsed = time.perf_counter() - began
    # Agents do not send events back to back.
    time.sleep(0.02)
    return 1000 * elapsed


def cases(tree: Checkout, long_prompts: list[str]) -> dict[str, list[str]]:
    def used(n: int, tool: str, **given: object) -> str:
        return tree.event(f"{tool} {n // 10}", "PostToolUse", tool_name=tool, tool_input=given)

    def asked(kind: str, prompts: list[str]) -> list[str]:
        return [tree.event(f"{kind} {n}", "UserPromptSubmit", prompt=prompt) for n, prompt in enumerate(prompts)]

    changed = dict.fromkeys(tree.git("log", "-n", "1000", "--format=", "--name-only").splitlines())
    files = list(enumerate([name for name in changed if (tree.root / name).is_file()][:ROUNDS]))
    ending = {name: (tree.root / name).read_text(errors="replace")[-200:] for _, name in files}
    return {
        "read": [used(n, "Read", file_path=name, offset=10, limit=40) for n, name in files],
        "edit": [used(n, "Edit", file_path=name, new_string=ending[name]) for n, name in files],
        "shell": [used(n, "Bash", command=f"cd . && nl -ba '{name}' | sed -n '1,80p'") for n, name in files],
        "start": [tree.event(f"start {n}", "SessionStart", source="startup") for n in range(ROUNDS // 10)],
        "short prompt": asked("short", tree.git("log", "-n", str(ROUNDS), "--format=%s").splitlines()),
        "long prompt": asked("long", long_prompts[:ROUNDS]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, metavar="CLONE")
    parser.add_argument("--tasks", type=Path, help="JSON Lines with a long `query` on each")
    parser.add_argument("--binary", type=Path, default=Path("target/release/brainbox"))
    parser.add_argument("--hints", choices=["off", "prompt", "all"], help="the hook's own default if left out")
    args = parser.parse_args()
    long_prompts = [json.loads(line)["query"] for line in args.tasks.read_text().splitlines()] if args.tasks else []

    with checkout_of(args.clone, args.binary) as tree:
        tree.move_to(tree.git("-C", str(args.clone.resolve()), "rev-parse", "HEAD"))
        print(json.loads(tree.brainbox("status", "--json"))["files"], "files")
        hook = [str(tree.binary), "hook", "--client=claude-code", *([f"--hints={args.hints}"] if args.hints else [])]
        runs = {"true": (["true"], [""] * ROUNDS)} | {name: (hook, e) for name, e in cases(tree, long_prompts).items()}
        for name, (command, events) in runs.items():
            if times := sorted(milliseconds(tree, command, event) for event in events):
                slow = times[len(times) * 95 // 100]
                print(f"{name:12}  median {statistics.median(times):5.1f} ms  95th percentile {slow:5.1f} ms")
        if problems := [line for line in tree.brainbox("doctor").splitlines() if " hook " in line]:
            sys.exit("some hooks gave up, so the times are too low:\n" + "\n".join(problems))


if __name__ == "__main__":
    main()
