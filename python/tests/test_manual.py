"""The examples of the manual."""

import re

import pytest
import reference


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (reference.PROJECT / page).read_text(), re.DOTALL)
    assert examples
    names = {}
    for example in examples:
        exec(compile(example, page, "exec"), names)


def test_the_recipe_for_matplotlib_draws_the_board():
    recipe = re.search(
        r"```python\n(import matplotlib.*?)```", (reference.PROJECT / "docs/recipes.md").read_text(), re.S
    )
    names = {}
    exec(recipe[1], names)
    assert (names["board"].images[0].get_array() == names["sim"].to_numpy()).all()
