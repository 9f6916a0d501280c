"""Weeks of real people's work with an agent, replayed at its own pace. Each prompt is asked before it is recorded.

The control has the same files and git history, and has seen no use.
"""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass, field

from quality.figures import Figures, honesty, rank, share, within
from quality.suites.bench import Bench, Scores

DAY = 86400
# Enough results that three are left once the session's own files are taken out.
LIMIT = 60


@dataclass
class Ranks:
    every: list[float] = field(default_factory=list)
    # Before the session has used a file.
    opening: list[float] = field(default_factory=list)
    # Later on, among the files that it has not used.
    new: list[float] = field(default_factory=list)

    def add(self, paths: list[str], wanted: list[str], seen: set[str]) -> None:
        self.every.append(rank(paths, wanted))
        if not seen:
            self.opening.append(self.every[-1])
        elif set(wanted) - seen:
            self.new.append(rank([path for path in paths if path not in seen], wanted))

    def figures(self) -> Figures:
        return {"top1": within(self.every, 1), "opening_top1": within(self.opening, 1), "new_top3": within(self.new, 3)}


def turns(bench: Bench, kind: str) -> Scores:
    used, unused, plain = Ranks(), Ranks(), Ranks()
    calls, wormholes, hints, reached = [], [], [], []
    for repo, rows in bench.cases.series(kind):
        with bench.product(repo) as control, bench.product(repo) as product:
            # The clock runs ahead of the real one, so that no file seems to come from the future.
            shift, head = int(time.time()) + DAY - rows[0]["time"], None
            seen_by_session: defaultdict[str, set[str]] = defaultdict(set)
            for row in rows:
                query, session, wanted = row["query"], row["session"], row["files"]
                seen = seen_by_session[session]
                product.set_clock(row["time"] + shift)
                if head != row["commit"]:
                    head = row["commit"]
                    control.move_to(head)
                    product.move_to(head)

                if wanted:
                    answer = product.find(query, "--session", session, limit=LIMIT)
                    used.add(answer.paths, wanted, seen)
                    unused.add(control.find(query, limit=LIMIT).paths, wanted, seen)
                    plain.add(bench.bm25(row)[:LIMIT], wanted, seen)
                    calls.append((answer.confidence, used.every[-1]))
                    if answer.is_wormhole:
                        wormholes.append(used.every[-1])

                if not row["turn"]:
                    product.hook(session, "SessionStart", source="startup")
                hinted = set(product.hinted(session, query))
                touched = {step["path"] for step in row["steps"]}
                if hinted:
                    hints.append(bool(touched & hinted))
                if new := set(wanted) - seen:
                    reached.append(bool(new & hinted))
                product.record(session, row["steps"])
                product.hook(session, "Stop")
                seen |= touched
    figures = {
        **used.figures(),
        **{f"{name}_gain": used.figures()[name] - value for name, value in unused.figures().items()},
        "wormhole_share": 100 * len(wormholes) / len(calls),
        "false_wormholes": 100 * sum(place > 1 for place in wormholes) / len(calls),
        "hint_right": share(hints),
        "hint_reach": share(reached),
        **honesty(calls),
        "n_opening": len(used.opening),
        "n_new": len(used.new),
        "n_hints": len(hints),
    }
    return bench.scores(figures, plain.figures())
