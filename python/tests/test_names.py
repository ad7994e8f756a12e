"""What the package shows of itself."""

import importlib
import pkgutil

import pytest

import gigalife

PUBLIC_MODULES = [f"gigalife.{found.name}" for found in pkgutil.iter_modules(gigalife.__path__) if found.name[0] != "_"]


@pytest.mark.parametrize("name", ["gigalife", *PUBLIC_MODULES])
def test_a_public_module_has_no_public_names_but_those_it_exports(name):
    module = importlib.import_module(name)
    assert {own for own in vars(module) if not own.startswith("_")} == set(module.__all__)
