"""Agents' work on bug reports, replayed."""

from __future__ import annotations

from collections.abc import Iterator

from quality.figures import Call, honesty, rank, share, within
from quality.product import Product
from quality.suites.bench import Bench, Scores
from scratch import Json

END = {"kind": "end"}


def next_file(bench: Bench, kind: str) -> Scores:
    """Each time a new file is opened, which new file comes after it?"""
    calls: list[Call] = []
    for repo, runs in bench.cases.series(kind):
        with bench.product(repo) as product:
            for run in runs[:: bench.every]:
                product.move_to(run["commit"])
                calls += guesses(product, run)
    ranks = [place for _, place in calls]
    return Scores({f"top{limit}": within(ranks, limit) for limit in (1, 3, 10)} | honesty(calls), {})


def guesses(product: Product, run: Json) -> Iterator[Call]:
    pending = [{"kind": "prompt", "text": run["query"]}]
    seen: set[str] = set()
    guess = None
    for step in run["steps"]:
        pending.append(step)
        if "path" in step and step["path"] not in seen:
            if guess:
                yield guess.confidence, rank(guess.paths, [step["path"]])
            seen.add(step["path"])
            product.record(run["id"], pending)
            pending, guess = [], product.next(run["id"])
    product.record(run["id"], [*pending, END])


def usage(bench: Bench, kind: str) -> Scores:
    """The runs as the teacher: does their noise harm new tasks, and is a task that comes back remembered?"""
    untaught, taught, repeated, plain, false_wormholes = [], [], [], [], []
    for repo, runs in bench.cases.series(kind):
        with bench.product(repo) as control, bench.product(repo) as product:
            for run in runs[:: bench.every]:
                query, wanted = run["query"], run["files"]
                control.move_to(run["commit"])
                product.move_to(run["commit"])
                untaught.append(rank(control.find(query).paths, wanted))
                plain.append(rank(bench.bm25(run), wanted))
                before = product.find(query)
                taught.append(rank(before.paths, wanted))
                false_wormholes.append(before.is_wormhole and taught[-1] > 1)
                product.record(run["id"], [{"kind": "prompt", "text": query}, *run["steps"], END])
                repeated.append(rank(product.find(query).paths, wanted))
    figures = {
        "top1": within(taught, 1),
        "usage_gain": within(taught, 1) - within(untaught, 1),
        "false_wormholes": share(false_wormholes),
        "repeat_top1": within(repeated, 1),
        "n": len(taught),
    }
    return bench.scores(figures, {"top1": within(plain, 1)})
