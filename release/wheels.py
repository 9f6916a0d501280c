"""A wheel for each system. It has the binary as a script, which installers put on the PATH as it is."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from model import CRATE, LICENSE, Release


def write(release: Release) -> None:
    version = Version(CRATE["version"])
    stem = f"{canonicalize_name(release.name).replace('-', '_')}-{version}"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {release.name}",
        f"Version: {version}",
        f"Summary: {CRATE['description']}",
        f"Project-URL: Homepage, {release.homepage}",
        f"License-Expression: {CRATE['license']}",
        "License-File: LICENSE",
    ]
    (release.out / "wheels").mkdir()
    for target in release.binaries:
        with tempfile.TemporaryDirectory() as folder:
            release.copy_binary(target, Path(folder) / f"{stem}.data/scripts")
            about = Path(folder) / f"{stem}.dist-info"
            (about / "licenses").mkdir(parents=True)
            shutil.copy(LICENSE, about / "licenses")
            (about / "METADATA").write_text("\n".join(metadata) + "\n")
            tags = "".join(f"Tag: py3-none-{tag}\n" for tag in target.wheel_tags)
            (about / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: brainbox\nRoot-Is-Purelib: false\n{tags}")
            command = [sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", str(release.out / "wheels")]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
