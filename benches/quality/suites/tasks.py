"""A task is asked at the commit before it was done."""

from __future__ import annotations

from collections import defaultdict

from quality.figures import Figures, honesty, lines_to_read, rank, recall, share, within
from quality.suites.bench import Bench, Scores
from scratch import Json


def reports(bench: Bench, kind: str) -> Scores:
    """A whole report as the query: are the files of its fix found, and the lines?"""
    found, plain, calls, costs = [], [], [], []
    for repo, rows in bench.cases.series(kind):
        with bench.product(repo) as product:
            for row in rows[:: bench.every]:
                product.move_to(row["commit"])
                answer = product.find(row["query"])
                found.append((row, answer.paths))
                plain.append((row, bench.bm25(row)[:10]))
                calls.append((answer.confidence, rank(answer.paths, row["files"])))
                costs.append(lines_to_read(answer.results, row["lines"]))
    reading = {f"in_{lines}_lines": within(costs, lines) for lines in (50, 150, 400)}
    return bench.scores(file_figures(found) | reading | honesty(calls), file_figures(plain))


def file_figures(answers: list[tuple[Json, list[str]]]) -> Figures:
    ranks = defaultdict(list)
    for row, paths in answers:
        ranks[f"{row['set']}_" if "set" in row else ""].append(rank(paths, row["files"]))
    figures = {f"{part}top{limit}": within(ranks[part], limit) for part in sorted(ranks) for limit in (1, 5)}
    return figures | {"recall10": share(recall(paths, row["files"]) for row, paths in answers)}


def commits(bench: Bench, kind: str) -> Scores:
    """A commit's subject as the query, with memory and without: what learning is worth."""
    cold, plain, calls = [], [], []
    for repo, rows in bench.cases.series(kind):
        with bench.product(repo) as product:
            for row in rows[:: bench.every]:
                product.move_to(row["commit"])
                cold.append(rank(product.find(row["query"], "--no-memory").paths, row["files"]))
                answer = product.find(row["query"])
                calls.append((answer.confidence, rank(answer.paths, row["files"])))
                plain.append(rank(bench.bm25(row), row["files"]))
    learned = [place for _, place in calls]
    figures = {
        "top1": within(learned, 1),
        "top5": within(learned, 5),
        "cold_top1": within(cold, 1),
        "memory_gain": within(learned, 1) - within(cold, 1),
    }
    return bench.scores(figures | honesty(calls), {"top1": within(plain, 1), "top5": within(plain, 5)})
