"""Which lines a patch changes, numbered as they were before it."""

from __future__ import annotations

import re

Lines = dict[str, list[list[int]]]

HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")


def changed_lines(patch: str) -> Lines:
    """Ranges of first and last line, by path. A pure insertion counts as the line above it. New files are left out."""
    changed: dict[str, set[int]] = {}
    numbers: set[int] = set()
    at = old_left = new_left = 0
    for line in patch.split("\n"):
        # Inside a hunk, a removed line may look like a file's header.
        if old_left > 0 or new_left > 0:
            if line.startswith("-"):
                numbers.add(at)
            elif line.startswith("+"):
                numbers.add(max(at - 1, 1))
            if not line.startswith(("+", "\\")):
                at, old_left = at + 1, old_left - 1
            if not line.startswith(("-", "\\")):
                new_left -= 1
        elif line.startswith("--- a/"):
            numbers = changed.setdefault(line.removeprefix("--- a/").rstrip("\t\r"), set())
        elif line.startswith("--- "):
            numbers = set()
        elif hunk := HUNK.match(line):
            old_left, new_left = int(hunk[2] or 1), int(hunk[3] or 1)
            # A hunk with no old lines names the line above it.
            at = int(hunk[1]) + (old_left == 0)
    return {path: ranges(numbers) for path, numbers in changed.items() if numbers}


def ranges(numbers: set[int]) -> list[list[int]]:
    found: list[list[int]] = []
    for number in sorted(numbers):
        if found and found[-1][1] == number - 1:
            found[-1][1] = number
        else:
            found.append([number, number])
    return found
