"""An npm package with the binary for each system, and the one that users name, which depends on them all."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from model import CRATE, HERE, LICENSE, Release


def write(release: Release) -> None:
    names = {target: f"{release.name}-{target.platform}" for target in release.binaries}
    for target, name in names.items():
        with tempfile.TemporaryDirectory() as folder:
            release.copy_binary(target, Path(folder))
            pack(release, Path(folder), {"name": name, "os": [target.os], "cpu": [target.cpu], "preferUnplugged": True})

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE / "npm/binary.js", folder)
        shutil.copy(HERE / "npm/install.js", folder)
        # The binary takes this file's place, and Windows runs none without that ending.
        shutil.copy(HERE / "npm/launcher.js", Path(folder) / "brainbox.exe")
        fields = json.loads((HERE / "npm/package.json").read_text())
        fields |= {"name": release.name, "optionalDependencies": dict.fromkeys(names.values(), CRATE["version"])}
        pack(release, Path(folder), fields)


def pack(release: Release, folder: Path, fields: dict[str, object]) -> None:
    common = {key: CRATE[key] for key in ["version", "description", "license"]} | {"homepage": release.homepage}
    (folder / "package.json").write_text(json.dumps(fields | common, indent=2) + "\n")
    shutil.copy(LICENSE, folder)
    (release.out / "npm").mkdir(exist_ok=True)
    command = ["npm", "pack", "--loglevel=error", "--ignore-scripts", f"--pack-destination={release.out / 'npm'}"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
