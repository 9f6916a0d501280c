"""Short questions at first use. Then half are taught once, and all are asked again. Then small talk."""

from __future__ import annotations

from statistics import mean

from quality.figures import ndcg, share
from quality.suites.bench import Bench, Scores

FILLER = {
    "a",
    "an",
    "and",
    "are",
    "by",
    "for",
    "from",
    "how",
    "in",
    "is",
    "of",
    "on",
    "the",
    "to",
    "what",
    "where",
    "with",
}
QUIET = 0.4
# None of these may be in src/rank/fitting/unanswerable.txt, which the weights are fitted on.
SMALL_TALK = [
    "perfect, much appreciated",
    "sounds fine to me",
    "carry on",
    "wait, go back a step",
    "could you explain your last answer?",
    "let us stop here for today",
    "push it when you are ready",
    "where did the penguins go",
    "will it snow in Oslo on Sunday",
    "sure",
]


def reword(query: str) -> str:
    """The same request in other words: no filler, reversed, and one word short where it can spare one."""
    words = [word for word in query.split() if word.lower() not in FILLER]
    return " ".join(reversed(words[:-1] if len(words) > 3 else words))


def queries(bench: Bench, kind: str) -> Scores:
    first, plain, wormholes, reworded, drift, quiet = [], [], [], [], [], []
    for repo, rows in bench.cases.series(kind):
        scope = ["-g", rows[0]["glob"]] if rows[0]["glob"] else []
        taught, untaught = rows[::2], rows[1::2]
        with bench.product(repo) as product:
            product.move_to(rows[0]["commit"])
            scores = [ndcg(product.find(row["query"], *scope).paths, row["files"]) for row in rows]
            first += scores
            plain += [ndcg(bench.bm25(row), row["files"]) for row in rows]
            for number, row in enumerate(taught):
                search, edit = {"kind": "search", "text": row["query"]}, {"kind": "edit", "path": row["files"][0]}
                product.record(f"lesson-{number}", [search, edit, {"kind": "end"}])
            for row in taught:
                exact = product.find(row["query"], *scope)
                wormholes.append(exact.is_wormhole and exact.paths[:1] == row["files"][:1])
                if (other := reword(row["query"])) != row["query"]:
                    reworded.append(product.find(other, *scope).paths[:1] == row["files"][:1])
            for row, before in zip(untaught, scores[1::2], strict=True):
                drift.append(ndcg(product.find(row["query"], *scope).paths, row["files"]) - before)
            quiet += [product.find(line).confidence <= QUIET for line in SMALL_TALK]
    figures = {
        "ndcg10": mean(first),
        "taught_wormhole": share(wormholes),
        "taught_reworded_top1": share(reworded),
        "untaught_ndcg10_change": mean(drift),
        "chatter_quiet": share(quiet),
        "n": len(first),
    }
    return bench.scores(figures, {"ndcg10": mean(plain)})
