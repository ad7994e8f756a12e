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
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "python" / "backend"))

from with_command import program_in_data  # noqa: E402

DIST = Path("dist")
COMPLETIONS = {"bash": "gigalife.bash", "fish": "gigalife.fish", "zsh": "_gigalife", "powershell": "_gigalife.ps1"}
LICENCE_PREFIXES = ("licen", "copying", "copyright", "notice", "unlicense")
# The Rust target of each system.
SYSTEMS = {
    "linux-x86_64": "x86_64-unknown-linux-gnu",
    "linux-arm64": "aarch64-unknown-linux-gnu",
    "windows-x86_64": "x86_64-pc-windows-gnu",
    "macos-arm64": "aarch64-apple-darwin",
    "macos-x86_64": "x86_64-apple-darwin",
}
# Debian's notices for the C libraries that are linked into the program.
GLIBC_NOTICES = ("/usr/share/doc/libc6/copyright", "/usr/share/common-licenses/LGPL-2.1")
MINGW_NOTICES = ("/usr/share/doc/mingw-w64-common/copyright",)


def run(*command: str) -> None:
    subprocess.run(command, check=True)


def printed_by(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def linker_arguments(target: str) -> list[str]:
    return ["--", "-L", f"framework={PROJECT / 'scripts' / 'macos'}"] if "apple" in target else []


def build_program(target: str, target_folder: Path) -> Path:
    command = ["cargo-zigbuild" if "apple" in target else "cargo", "rustc"]
    if "linux" in target:
        # With musl instead of a static glibc, Parquet takes four times as long to read.
        command += ["--config", f"target.{target}.rustflags=['-Ctarget-feature=+crt-static']"]
        command += ["--config", f"target.{target}.linker='{target.replace('-unknown', '')}-gcc'"]
    run(*command, "--release", "--locked", "--bin", "gigalife", "--target", target, *linker_arguments(target))
    return target_folder / target / "release" / ("gigalife.exe" if "windows" in target else "gigalife")


def build_wheel(target: str, program: Path) -> None:
    command = ["maturin", "build", "--release", "--target", target, "--out", str(DIST)]
    if "linux" in target:
        command += ["--zig", "--compatibility", "manylinux2014"]
    elif "apple" in target:
        command.append("--zig")
    with program_in_data(program):
        run(*command, *linker_arguments(target))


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
    """The licences of all that goes into the program. `packages` has each crate's folder and licence."""
    tree = printed_by("cargo", "tree", "--locked", "--target", target, "--edges", "normal", "--prefix", "none")
    crates = {" ".join(line.split()[:2]) for line in tree.decode().splitlines() if not line.startswith("gigalife ")}
    parts = []
    for crate in sorted(crates):
        folder, licence = packages[crate]
        parts.append(f"==== {crate} ({licence}) ====\n".encode())
        files = (file for file in sorted(folder.iterdir()) if file.name.lower().startswith(LICENCE_PREFIXES))
        parts += [file.read_bytes() for file in files if file.is_file()]
    for notice in GLIBC_NOTICES if "linux" in target else MINGW_NOTICES if "windows" in target else ():
        parts += [b"==== the C library ====\n", Path(notice).read_bytes()]
    return b"\n".join(parts)


def write_archive(name: str, program: Path, documents: Path, licences: bytes) -> None:
    with tempfile.TemporaryDirectory() as root:
        folder = Path(shutil.copytree(documents, Path(root, name)))
        shutil.copy(program, folder)
        (folder / "LICENSES-OF-DEPENDENCIES.txt").write_bytes(licences)
        kind = "zip" if "windows" in name else "gztar"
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
            target = SYSTEMS[name]
            run("rustup", "target", "add", target)
            program = build_program(target, Path(metadata["target_directory"]))
            licences = licences_of_dependencies(target, packages)
            write_archive(f"gigalife-{version}-{name}", program, Path(documents), licences)
            build_wheel(target, program)
    write_checksums()


if __name__ == "__main__":
    main()
