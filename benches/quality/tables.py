"""Figures as Markdown tables."""

from __future__ import annotations

from quality.figures import Figures

FIT_COLUMNS = ["Cases", "Top-1", "Top-3", "Top-5", "Top-10", "NDCG@10", "Sure", "Right", "Calibration error"]


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def of_suite(product: Figures, baseline: Figures) -> str:
    columns = {"brainbox": product, "Plain BM25": baseline} if baseline else {"brainbox": product}
    rows = [[f"`{name}`", *(cell(name, figures.get(name)) for figures in columns.values())] for name in product]
    return markdown(["Figure", *columns], rows)


def cell(name: str, value: float | None) -> str:
    if value is None:
        return ""
    if name == "n" or name.startswith("n_"):
        return str(value)
    return f"{value:.3f}" if "ndcg" in name or name == "calibration_error" else f"{value:.1f}"


def of_fit(output: str) -> str:
    """From what `train fit` prints: a header, and then each group's name and figures."""
    return markdown(["Set", *FIT_COLUMNS], [line.rsplit(None, len(FIT_COLUMNS)) for line in output.splitlines()[1:]])
