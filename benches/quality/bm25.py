"""The baseline: Okapi BM25 over each text file's path and content, with identifiers split and nothing else."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from quality import git

K1, B = 1.2, 0.75
MAX_BYTES = 1 << 20
BLOBS_AT_ONCE = 500
WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def terms(text: bytes) -> Counter[bytes]:
    return Counter(map(bytes.lower, WORD.findall(text)))


class Index:
    def __init__(self) -> None:
        self.postings: defaultdict[bytes, dict[str, int]] = defaultdict(dict)
        self.terms: dict[str, list[bytes]] = {}
        self.lengths: dict[str, int] = {}

    def add(self, path: str, content: bytes) -> None:
        if len(content) <= MAX_BYTES and b"\0" not in content:
            counts = terms(path.encode() + b" " + content)
            self.terms[path], self.lengths[path] = list(counts), counts.total()
            for term, count in counts.items():
                self.postings[term][path] = count

    def remove(self, path: str) -> None:
        self.lengths.pop(path, None)
        for term in self.terms.pop(path, []):
            del self.postings[term][path]

    def search(self, query: str, glob: str | None = None) -> list[str]:
        """Every file that shares a term with the query, best first."""
        files, total_length = len(self.lengths), sum(self.lengths.values())
        scores: defaultdict[str, float] = defaultdict(float)
        for term, repeats in terms(query.encode()).items():
            posting = self.postings.get(term, {})
            weight = repeats * math.log(1 + (files - len(posting) + 0.5) / (len(posting) + 0.5))
            for path, count in posting.items():
                damping = K1 * (1 - B + B * self.lengths[path] * files / total_length)
                scores[path] += weight * count * (K1 + 1) / (count + damping)
        paths = (path for path in scores if not glob or fnmatchcase(path, glob))
        return sorted(paths, key=lambda path: (-scores[path], path))


class Baseline:
    """An index that follows a clone from commit to commit, and reads only the blobs that differ."""

    def __init__(self, clone: Path) -> None:
        self.clone, self.index = clone, Index()
        self.tree: dict[str, str] = {}

    def search(self, commit: str, query: str, glob: str | None = None) -> list[str]:
        tree = git.tree(self.clone, commit)
        for path, _ in self.tree.items() - tree.items():
            self.index.remove(path)
        new = list(tree.items() - self.tree.items())
        for start in range(0, len(new), BLOBS_AT_ONCE):
            batch = dict(new[start : start + BLOBS_AT_ONCE])
            for path, content in zip(batch, git.blobs(self.clone, list(batch.values())), strict=True):
                self.index.add(path, content)
        self.tree = tree
        return self.index.search(query, glob)
