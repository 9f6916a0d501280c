"""Guesses what a shell command read, edited and searched for.

It is apart from the product's own parser, so that a change there cannot move the benchmark.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Container, Iterator
from itertools import pairwise, takewhile

from scratch import Json

# Where the agents had their checkouts.
ROOT = re.compile(r"^(/testbed|/code/[^/]+/[^/]+)(/|$)")
HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?([^\n]*)\n.*?^\1$", re.DOTALL | re.MULTILINE)
WRITES_A_FILE = re.compile(r"\.write(lines|_text)?\(")
QUOTED_PATH = re.compile(r"['\"]([\w./-]+\.\w+)\\?['\"]")
READERS = {"cat", "head", "tail", "nl", "sed", "awk", "less"}
GREPS = {"grep", "egrep", "rg"}
GREP_OPTIONS_WITH_VALUE = {"-A", "-B", "-C", "-m", "-g", "-t", "--include", "--exclude", "--exclude-dir"}
REDIRECTS = {">", ">>"}
PUNCTUATION = "();|&<>\n"


def tracked(path: str, files: Container[str], folder: str = "") -> str | None:
    relative = posixpath.normpath(ROOT.sub("", posixpath.join(folder, path)))
    return relative if relative in files else None


def steps(command: str, files: Container[str]) -> Iterator[Json]:
    """Only `files` count, so an agent's scratch scripts leave no step."""
    folder = ""
    for words, is_piped_into in simple_commands(HEREDOC.sub(r"\2", command)):
        if words[0] == "cd":
            folder = posixpath.join(folder, *words[1:2])
        else:
            yield from steps_of_one(words, is_piped_into, files, folder)
    # Agents often edit with a small Python script that names its file.
    if WRITES_A_FILE.search(command):
        for path in dict.fromkeys(tracked(word, files, folder) for word in QUOTED_PATH.findall(command)):
            if path:
                yield {"kind": "edit", "path": path}


def steps_of_one(words: list[str], is_piped_into: bool, files: Container[str], folder: str) -> Iterator[Json]:
    def uses(kind: str, names: list[str]) -> list[Json]:
        return [{"kind": kind, "path": path} for name in names if (path := tracked(name, files, folder))]

    program, args = words[0], list(takewhile(lambda word: word not in REDIRECTS, words[1:]))
    if program == "sed" and any(arg.startswith("-i") for arg in args):
        yield from uses("edit", args)
    elif program in READERS:
        yield from uses("read", args)
    elif program in GREPS and not is_piped_into:
        operands = [
            arg
            for before, arg in pairwise(["", *args])
            if not arg.startswith("-") and before not in GREP_OPTIONS_WITH_VALUE
        ]
        # A grep in a file that it names is a look at that file.
        yield from uses("read", operands[1:]) or [{"kind": "search", "text": text} for text in operands[:1] if text]
    elif program == "find":
        yield from ({"kind": "search", "text": arg} for before, arg in pairwise(args) if before in ("-name", "-iname"))
    yield from uses("edit", [word for before, word in pairwise(words) if before in REDIRECTS])


def simple_commands(command: str) -> Iterator[tuple[list[str], bool]]:
    """Each command's words, and whether it reads from a pipe."""
    lexer = shlex.shlex(command.replace("\\\n", " ") + "\n;", posix=True, punctuation_chars=PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    words: list[str] = []
    is_piped_into = False
    try:
        for word in lexer:
            if word and not word.strip("();|&\n"):
                if words:
                    yield words, is_piped_into
                words, is_piped_into = [], word == "|"
            else:
                words.append(word)
    except ValueError:
        # An unclosed quote: the shell would not have run the rest either.
        return
