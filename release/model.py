"""The systems that brainbox is released for, and what every kind of package needs to know."""

import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LICENSE = HERE.parent / "LICENSE"
CRATE: dict[str, str] = tomllib.loads((HERE.parent / "Cargo.toml").read_text())["package"]


@dataclass(frozen=True)
class Target:
    triple: str
    os: str
    """As Node names it, and the processor too."""
    cpu: str
    wheel_tags: tuple[str, ...]

    @property
    def program(self) -> str:
        return "brainbox.exe" if self.os == "win32" else "brainbox"

    @property
    def platform(self) -> str:
        return f"{self.os}-{self.cpu}"


# The Linux binaries are static, so they need neither of the C libraries that their tags name.
TARGETS = [
    Target("x86_64-unknown-linux-gnu", "linux", "x64", ("manylinux_2_17_x86_64", "musllinux_1_1_x86_64")),
    Target("aarch64-unknown-linux-gnu", "linux", "arm64", ("manylinux_2_17_aarch64", "musllinux_1_1_aarch64")),
    Target("x86_64-apple-darwin", "darwin", "x64", ("macosx_11_0_x86_64",)),
    Target("aarch64-apple-darwin", "darwin", "arm64", ("macosx_11_0_arm64",)),
    Target("x86_64-pc-windows-msvc", "win32", "x64", ("win_amd64",)),
]


@dataclass(frozen=True)
class Release:
    binaries: dict[Target, Path]
    out: Path
    url: str
    homepage: str
    name: str

    def copy_binary(self, target: Target, folder: Path) -> None:
        """It is made executable, which a workflow's artifact does not keep."""
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.binaries[target], folder / target.program).chmod(0o755)
