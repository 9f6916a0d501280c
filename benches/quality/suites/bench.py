"""What every suite works with."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from quality.bm25 import Baseline
from quality.cases import Cases
from quality.figures import Figures
from quality.product import Product
from scratch import Json, checkout_of


class Scores(NamedTuple):
    product: Figures
    baseline: Figures


@dataclass
class Bench:
    cases: Cases
    binary: Path
    every: int
    has_baseline: bool
    baseline: Baseline | None = field(default=None, init=False)

    @contextmanager
    def product(self, repo: str) -> Iterator[Product]:
        """A brainbox that has seen nothing yet."""
        print(f"asking in {repo}", file=sys.stderr)
        with checkout_of(self.cases.clones.of(repo), self.binary) as tree:
            yield Product(tree)

    def bm25(self, row: Json) -> list[str]:
        if not self.has_baseline:
            return []
        clone = self.cases.clones.of(row["repo"])
        if not self.baseline or self.baseline.clone != clone:
            self.baseline = Baseline(clone)
        return self.baseline.search(row["commit"], row["query"], row.get("glob"))

    def scores(self, product: Figures, baseline: Figures) -> Scores:
        return Scores(product, baseline if self.has_baseline else {})
