"""Measures how well brainbox ranks files, and refits its weights, on cases derived from public repositories."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from quality import tables
from quality.cases import KINDS, PROJECT, Cases
from quality.refit import MODELS, SETS, Refit
from quality.suites import SUITES, Bench


def measure(args: argparse.Namespace, cases: Cases) -> None:
    bench = Bench(cases, binary_of(args), args.every, has_baseline=not args.no_baseline)
    for name in args.names or SUITES:
        kind, suite = SUITES[name]
        if any(cases.rows(kind, repo) for repo in cases.repos(kind)):
            print(f"## {name}\n\n{tables.of_suite(*suite(bench, kind))}\n", flush=True)
        elif args.names:
            sys.exit(f"{name} has no cases in {', '.join(cases.only)}")


def refit(args: argparse.Namespace, cases: Cases) -> None:
    out = (args.out or cases.work / "weights").resolve()
    steps = [args.step] if args.step else ["collect", "fit"]
    job = Refit(cases, binary_of(args), out, args.set, steps, args.reuse)
    job.run([model for model in MODELS if not args.names or model in args.names])


def derive(args: argparse.Namespace, cases: Cases) -> None:
    counts = {kind: [len(cases.rows(kind, repo)) for repo in cases.repos(kind)] for kind in args.names or KINDS}
    rows = [[kind, str(sum(sizes)), str(sum(map(bool, sizes)))] for kind, sizes in counts.items()]
    print(tables.markdown(["Kind", "Cases", "Repositories"], rows))


def binary_of(args: argparse.Namespace) -> Path:
    binary: Path = args.binary
    if not binary.is_file():
        sys.exit(f"no binary at {binary}: run `cargo build --release`, or pass --binary")
    return binary.resolve()


def at_least_one(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/quality", description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(
        run: Callable[[argparse.Namespace, Cases], None], about: str, label: str, names: Collection[str]
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(run.__name__, help=about, description=about)
        added.add_argument("names", nargs="*", metavar=label, help=f"{', '.join(names)}; default: all")
        added.set_defaults(run=run, known=names)
        Cases.add_options(added)
        if run is not derive:
            added.add_argument("--binary", type=Path, metavar="PATH", default=PROJECT / "target/release/brainbox")
        return added

    add = command(measure, "print the quality tables", "SUITE", SUITES).add_argument
    add("--every", type=at_least_one, default=1, metavar="N", help="every Nth case (not in `queries` or `turns`)")
    add("--no-baseline", action="store_true", help="leave out plain BM25")

    add = command(
        refit, "fit the weights, and print the figures on repositories left out", "MODEL", MODELS
    ).add_argument
    add("--out", type=Path, metavar="DIR", help="where the weights go; default: `weights` in the work folder")
    add("--step", choices=["collect", "fit"], help="do only this")
    add("--set", action="append", default=[], choices=SETS, help="collect only this set; may be repeated")
    add("--reuse", action="store_true", help="keep the examples that were collected before")

    command(derive, "only derive the cases, and count them", "KIND", KINDS)

    args = parser.parse_args()
    # argparse's own `choices` would refuse an empty list.
    if unknown := [name for name in args.names if name not in args.known]:
        parser.error(f"{unknown[0]} is not one of {', '.join(args.known)}")
    args.run(args, Cases.from_options(args))
