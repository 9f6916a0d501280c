"""The suites: what each asks of the product, and the figures that it gives."""

from __future__ import annotations

from collections.abc import Callable

from quality.suites import agents, queries, tasks, turns
from quality.suites.bench import Bench, Scores

__all__ = ["SUITES", "Bench"]

# Each suite's kind of cases, and how it is run.
SUITES: dict[str, tuple[str, Callable[[Bench, str], Scores]]] = {
    "turns": ("turns", turns.turns),
    "issues": ("issues", tasks.reports),
    "polyglot": ("polyglot", tasks.reports),
    "history": ("history", tasks.commits),
    "apps": ("apps", tasks.commits),
    "queries": ("queries", queries.queries),
    "next": ("runs", agents.next_file),
    "usage": ("runs", agents.usage),
}
