"""The archives, their checksums, and the installers and the Homebrew formula that name them."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from model import CRATE, HERE, LICENSE, Release, Target


def write(release: Release) -> None:
    archives = {target: write_archive(release, target) for target in release.binaries}
    sums = {target: hashlib.sha256(archive.read_bytes()).hexdigest() for target, archive in archives.items()}
    (release.out / "SHA256SUMS").write_text("".join(f"{sums[target]}  {archives[target].name}\n" for target in sums))

    unix = [target for target in sums if target.os != "win32"]
    values = {
        "URL": release.url,
        "HOMEPAGE": release.homepage,
        "VERSION": CRATE["version"],
        "UNIX_CHECKSUMS": "\n".join(f"{target.platform} {sums[target]}" for target in unix),
        "WINDOWS_CHECKSUM": "".join(sums[target] for target in sums if target not in unix),
        "DOWNLOADS": "\n\n".join(
            homebrew_downloads(release, system, {target: sums[target] for target in unix if target.os == os})
            for os, system in [("darwin", "macos"), ("linux", "linux")]
        ),
    }
    for template in (HERE / "templates").iterdir():
        text = template.read_text()
        for name, value in values.items():
            text = text.replace(f"@{name}@", value)
        (release.out / template.name).write_text(text)


def write_archive(release: Release, target: Target) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        release.copy_binary(target, Path(scratch) / "brainbox")
        shutil.copy(LICENSE, Path(scratch) / "brainbox")
        stem, form = release.out / f"brainbox-{target.platform}", "zip" if target.os == "win32" else "gztar"
        return Path(shutil.make_archive(str(stem), form, scratch, "brainbox", owner="root", group="root"))


def homebrew_downloads(release: Release, system: str, sums: dict[Target, str]) -> str:
    lines = [f"  on_{system} do"]
    for target, checksum in sums.items():
        lines += [
            f"    on_{'arm' if target.cpu == 'arm64' else 'intel'} do",
            f'      url "{release.url}/brainbox-{target.platform}.tar.gz"',
            f'      sha256 "{checksum}"',
            "    end",
        ]
    return "\n".join([*lines, "  end"])
