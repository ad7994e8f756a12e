"""Builds the package with maturin, and puts the `gigalife` program into its wheel.

maturin builds a module or a program, but not both. The real program, unlike a Python script around the module, starts
at once and keeps to `--memory`.
"""

import argparse
import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import maturin

Settings = Mapping[str, object] | None

# maturin adds a folder of this name to the wheel, and pip puts its scripts on the path.
DATA = Path("gigalife._native.data")

build_sdist = maturin.build_sdist
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    with program_in_data(_build_program(config_settings)):
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with program_in_data(_build_program(config_settings)):
        return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))


@contextmanager
def program_in_data(program: Path) -> Iterator[None]:
    """A wheel that maturin builds meanwhile has this program."""
    scripts = DATA / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(program, scripts)
        yield
    finally:
        shutil.rmtree(DATA)


def _build_program(config_settings: Settings) -> Path:
    """Returns the program's path. It gets the module's profile and target."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    chosen, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(config_settings))
    # With the whole workspace, dependencies get the features that the module needs, and are compiled only once.
    command = ["cargo", "build", "--locked", "--workspace", "--bin", "gigalife", "--profile", chosen.profile]
    if chosen.target:
        command += ["--target", chosen.target]
    command += ["--message-format", "json-render-diagnostics"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    programs: list[str] = [path for line in lines if (path := json.loads(line).get("executable"))]
    return Path(programs[-1])
