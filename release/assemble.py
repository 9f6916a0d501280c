#!/usr/bin/env python3
"""Makes all the files of a release from its binaries. It needs npm, and the packages in `requirements.txt`."""

import argparse
import sys
from pathlib import Path

import downloads
import npm_packages
import wheels
from model import TARGETS, Release


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="a folder with one for each target, as `release/build` makes it")
    parser.add_argument("out", type=Path, help="a new folder for the release")
    parser.add_argument("--url", required=True, help="where the files of that folder will be downloaded from")
    parser.add_argument("--homepage", required=True, help="the project's page")
    parser.add_argument("--name", default="brainbox", help="the name of the packages on npm and PyPI")
    args = parser.parse_args()

    known = {target.triple: target for target in TARGETS}
    given = sorted(folder.name for folder in args.binaries.glob("*"))
    if not given or set(given) - set(known):
        sys.exit(f"{args.binaries} has {given}, and needs folders with some of these names: {', '.join(known)}")
    binaries = {known[triple]: args.binaries / triple / known[triple].program for triple in given}
    if missing := [str(binary) for binary in binaries.values() if not binary.is_file()]:
        sys.exit(f"there is no {' and no '.join(missing)}")
    if args.out.exists():
        sys.exit(f"{args.out} exists already")

    args.out.mkdir(parents=True)
    release = Release(binaries, args.out.resolve(), args.url.rstrip("/"), args.homepage, args.name)
    downloads.write(release)
    npm_packages.write(release)
    wheels.write(release)


if __name__ == "__main__":
    main()
