"""Assembles a release, serves it on loopback, and installs it in each way, with no Rust on the PATH.

The Linux binary is BRAINBOX_TEST_BINARY. Those of the other systems are stand-ins.
"""

import base64
import functools
import hashlib
import http.server
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
NATIVE = f"{platform.machine()}-unknown-linux-gnu"
STAND_INS = ["aarch64-apple-darwin/brainbox", "x86_64-pc-windows-msvc/brainbox.exe"]
WINDOWS = {"OS": "Windows_NT", "PROCESSOR_ARCHITECTURE": "AMD64"}


class Quiet(http.server.SimpleHTTPRequestHandler):
    is_tampering = False

    def log_message(self, *_):
        pass

    def translate_path(self, path):
        is_archive = path.endswith((".tar.gz", ".zip", ".tgz"))
        return super().translate_path("/SHA256SUMS" if self.is_tampering and is_archive else path)


def serve_as_registry(out, url):
    for package in (out / "npm").iterdir():
        with tarfile.open(package) as archive:
            manifest = json.load(archive.extractfile("package/package.json"))
        digest = base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode()
        manifest["dist"] = {"tarball": f"{url}/npm/{package.name}", "integrity": f"sha512-{digest}"}
        name, version = manifest["name"], manifest["version"]
        listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
        (out / name).write_text(json.dumps(listing))


class Installs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        top = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.out, cls.binary = top / "out", Path(os.environ["BRAINBOX_TEST_BINARY"]).read_bytes()
        for name, content in [(f"{NATIVE}/brainbox", cls.binary), *((name, b"stand-in") for name in STAND_INS)]:
            (top / "binaries" / name).parent.mkdir(parents=True)
            (top / "binaries" / name).write_bytes(content)

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=cls.out))
        threading.Thread(target=server.serve_forever).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        cls.url = f"http://127.0.0.1:{server.server_port}"
        assemble = [sys.executable, CHECKOUT / "release/assemble.py", top / "binaries", cls.out]
        subprocess.run([*assemble, "--url", cls.url, "--homepage", cls.url], check=True, env=cls.environment(top))
        serve_as_registry(cls.out, cls.url)

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a home ")))
        self.folder = self.home / "apps"
        self.addCleanup(setattr, Quiet, "is_tampering", False)

    @staticmethod
    def environment(home):
        folders = [folder for folder in os.get_exec_path() if not (Path(folder) / "cargo").exists()]
        quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "npm_config_update_notifier": "false", "NO_COLOR": "1"}
        return {"HOME": str(home), "PATH": os.pathsep.join(folders), **quiet}

    def run_program(self, *command, **variables):
        environment = self.environment(self.home) | variables
        return subprocess.run(command, cwd=self.home, env=environment, capture_output=True, text=True, check=False)

    def shell_installer(self, **variables):
        return self.run_program("sh", "-c", f"curl -fsSL {self.url}/install.sh | sh", **variables)

    def powershell_installer(self, **variables):
        command = f"try {{ irm {self.url}/install.ps1 | iex }} catch {{ [Console]::Error.Write($_); exit 1 }}"
        variables["BRAINBOX_INSTALL_DIR"] = str(self.folder)
        return self.run_program("pwsh", "-NoProfile", "-Command", command, **variables)

    def npm(self, *flags):
        place = ["--global", "--prefix", self.folder, "--registry", self.url, "--no-audit", "--fetch-retries=0"]
        return self.run_program("npm", "install", *place, *flags, "brainbox")

    def assert_does_the_main_job(self, installed, command):
        self.assertEqual(installed.returncode, 0, installed)
        self.assertTrue(command.read_bytes() == self.binary, "the command is not the binary itself")
        tests = ["cargo", "test", "--quiet", "--locked", "--test", "main_job"]
        subprocess.run(tests, cwd=CHECKOUT, env=os.environ | {"BRAINBOX_TEST_BINARY": str(command)}, check=True)

    def assert_refused(self, outcome, cause):
        self.assertNotEqual(outcome.returncode, 0, outcome)
        self.assertIn(cause, outcome.stderr)

    def test_the_shell_installer(self):
        self.assert_does_the_main_job(self.shell_installer(), self.home / ".local/bin/brainbox")

    def test_the_npm_package(self):
        self.assert_does_the_main_job(self.npm(), self.folder / "bin/brainbox")

    def test_the_wheel(self):
        subprocess.run([sys.executable, "-m", "venv", self.folder], check=True)
        installed = self.run_program(
            self.folder / "bin/pip", "install", "--no-index", "-f", self.out / "wheels", "brainbox"
        )
        self.assert_does_the_main_job(installed, self.folder / "bin/brainbox")

    def test_without_its_script_the_npm_package_still_keeps_node_from_the_hooks(self):
        self.assertEqual(self.npm("--ignore-scripts").returncode, 0)
        path = f"{self.folder / 'bin'}:{self.environment(self.home)['PATH']}"
        self.assertEqual(self.run_program("brainbox", "setup", "--user", "opencode", "cursor", PATH=path).returncode, 0)
        server = json.loads((self.home / ".cursor/mcp.json").read_text())["mcpServers"]["brainbox"]
        self.assertTrue(Path(server["command"]).read_bytes() == self.binary)

    def test_the_powershell_installer_puts_the_binary_in_place_of_the_last(self):
        for _ in range(2):
            outcome = self.powershell_installer(**WINDOWS)
            self.assertEqual(outcome.returncode, 0, outcome)
        self.assertEqual(
            {file.name: file.read_bytes() for file in self.folder.iterdir()}, {"brainbox.exe": b"stand-in"}
        )

    def test_a_wrong_checksum_is_refused_and_changes_nothing(self):
        self.folder.mkdir()
        old = {"brainbox": "old", "brainbox.exe": "old"}
        for name, content in old.items():
            (self.folder / name).write_text(content)
        Quiet.is_tampering = True
        self.assert_refused(self.shell_installer(BRAINBOX_INSTALL_DIR=str(self.folder)), "checksum of brainbox-linux-")
        self.assert_refused(self.powershell_installer(**WINDOWS), "the checksum of brainbox-win32-x64.zip")
        self.assertEqual({file.name: file.read_text() for file in self.folder.iterdir()}, old)

    def test_an_unknown_platform_is_refused_by_name_and_changes_nothing(self):
        tools = self.home / "tools"
        tools.mkdir()
        path = f"{tools}:{self.environment(self.home)['PATH']}"
        for system, machine in [("Linux", "riscv64"), ("FreeBSD", "amd64")]:
            (tools / "uname").write_text(f'#!/bin/sh\n[ "$1" = -s ] && echo {system} || echo {machine}\n')
            (tools / "uname").chmod(0o755)
            self.assert_refused(self.shell_installer(PATH=path), f"no binary for {system} on {machine}")
        shutil.rmtree(tools)
        self.assertEqual(list(self.home.iterdir()), [])

        self.assert_refused(self.powershell_installer(**WINDOWS | {"PROCESSOR_ARCHITECTURE": "x86"}), "x86")
        self.assertFalse(self.folder.exists())

        (self.home / "arch.js").write_text('Object.defineProperty(process, "arch", { value: "mips" });')
        self.assert_refused(self.npm("--node-options", f'--require "{self.home / "arch.js"}"'), "linux-mips")
        self.assertEqual(list(self.folder.glob("**/brainbox*")), [])

    def test_the_checksums_and_the_formula_name_the_archives(self):
        subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=self.out, check=True)
        subprocess.run(["ruby", "-c", self.out / "brainbox.rb"], check=True, stdout=subprocess.DEVNULL)
        formula = " ".join((self.out / "brainbox.rb").read_text().split())
        checksum = hashlib.sha256((self.out / "brainbox-darwin-arm64.tar.gz").read_bytes()).hexdigest()
        self.assertIn(
            f'on_macos do on_arm do url "{self.url}/brainbox-darwin-arm64.tar.gz" sha256 "{checksum}"', formula
        )
