#!/usr/bin/env python3
"""Builds a release into dist/: for each system an archive of the program and a Python wheel, and their checksums.

It runs on Linux. See docs/installing.md for what it needs.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "python" / "backend"))

from with_command import program_in_data  # noqa: E402

DIST = Path("dist")
COMPLETIONS = {"bash": "gigalife.bash", "fish": "gigalife.fish", "zsh": "_gigalife", "powershell": "_gigalife.ps1"}
LICENCE_PREFIXES = ("licen", "copying", "copyright", "notice", "unlicense")


@dataclass(frozen=True)
class System:
    program_target: str
    # Python on Linux loads a module that is linked to glibc, though the program is static.
    module_target: str

    @property
    def is_windows(self) -> bool:
        return "windows" in self.program_target


SYSTEMS = {
    "linux-x86_64": System("x86_64-unknown-linux-musl", "x86_64-unknown-linux-gnu"),
    "linux-arm64": System("aarch64-unknown-linux-musl", "aarch64-unknown-linux-gnu"),
    "windows-x86_64": System("x86_64-pc-windows-gnu", "x86_64-pc-windows-gnu"),
    "macos-arm64": System("aarch64-apple-darwin", "aarch64-apple-darwin"),
    "macos-x86_64": System("x86_64-apple-darwin", "x86_64-apple-darwin"),
}


def run(*command: str) -> None:
    subprocess.run(command, check=True)


def printed_by(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def build_program(system: System, target_folder: Path) -> Path:
    # Windows is linked by mingw-w64, as its tests are. Zig links all others.
    build = "build" if system.is_windows else "zigbuild"
    run("cargo", build, "--release", "--locked", "--bin", "gigalife", "--target", system.program_target)
    return target_folder / system.program_target / "release" / ("gigalife.exe" if system.is_windows else "gigalife")


def build_wheel(system: System, program: Path) -> None:
    command = ["maturin", "build", "--release", "--target", system.module_target, "--out", str(DIST)]
    if not system.is_windows:
        command.append("--zig")
    if "linux" in system.module_target:
        command += ["--compatibility", "manylinux2014"]
    with program_in_data(program):
        run(*command)


def write_documents(folder: Path) -> None:
    """Writes what every archive has beside the program."""
    for name in ("README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"):
        shutil.copy(name, folder)
    for name in ("docs", "data"):
        shutil.copytree(name, folder / name)
    gigalife = ("cargo", "run", "--release", "--locked", "--quiet", "--")
    (folder / "gigalife.1").write_bytes(printed_by(*gigalife, "man"))
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(printed_by(*gigalife, "completions", shell))


def licences_of_dependencies(target: str, packages: dict[str, tuple[Path, str]]) -> bytes:
    """The licence files of the crates that go into the program. `packages` has each one's folder and licence."""
    tree = printed_by("cargo", "tree", "--locked", "--target", target, "--edges", "normal", "--prefix", "none")
    crates = {" ".join(line.split()[:2]) for line in tree.decode().splitlines() if not line.startswith("gigalife ")}
    parts = []
    for crate in sorted(crates):
        folder, licence = packages[crate]
        parts.append(f"==== {crate} ({licence}) ====\n".encode())
        files = (file for file in sorted(folder.iterdir()) if file.name.lower().startswith(LICENCE_PREFIXES))
        parts += [file.read_bytes() for file in files if file.is_file()]
    return b"\n".join(parts)


def write_archive(name: str, system: System, program: Path, documents: Path, licences: bytes) -> None:
    with tempfile.TemporaryDirectory() as root:
        folder = Path(shutil.copytree(documents, Path(root, name)))
        shutil.copy(program, folder)
        (folder / "LICENSES-OF-DEPENDENCIES.txt").write_bytes(licences)
        kind = "zip" if system.is_windows else "gztar"
        shutil.make_archive(str(DIST.resolve() / name), kind, root, name)


def write_checksums() -> None:
    files = sorted(file for file in DIST.iterdir() if file.name != "SHA256SUMS")
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (DIST / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", action="append", choices=SYSTEMS, help="build only for this one; may be repeated")
    names = parser.parse_args().system or list(SYSTEMS)
    os.chdir(PROJECT)
    version = tomllib.loads(Path("Cargo.toml").read_text())["package"]["version"]
    metadata = json.loads(printed_by("cargo", "metadata", "--locked", "--format-version", "1"))
    packages = {
        f"{package['name']} v{package['version']}": (Path(package["manifest_path"]).parent, package["license"])
        for package in metadata["packages"]
    }
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as documents:
        write_documents(Path(documents))
        for name in names:
            system = SYSTEMS[name]
            run("rustup", "target", "add", system.program_target, system.module_target)
            program = build_program(system, Path(metadata["target_directory"]))
            licences = licences_of_dependencies(system.program_target, packages)
            write_archive(f"gigalife-{version}-{name}", system, program, Path(documents), licences)
            build_wheel(system, program)
    write_checksums()


if __name__ == "__main__":
    main()
