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
