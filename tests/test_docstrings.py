"""Everything that users call has an example that runs. Spark's run in `scale/test_spark.py`."""

import pytest

import basketry as bk
from tests.docstrings import check_example, public_in

MODULES = "", ".examples", ".plot", ".sklearn", ".compat.mlxtend"
PUBLIC = {name: member for end in MODULES for name, member in public_in(f"basketry{end}").items()}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_prints_what_it_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "88")
    check_example(name, PUBLIC[name])


def test_a_missing_or_wrong_example_fails():
    def function():
        """It has none."""

    with pytest.raises(AssertionError, match="no example"):
        check_example("function", function)
    function.__doc__ += "\n\nExamples:\n    >>> 1 + 1\n    3"
    with pytest.raises(AssertionError, match="Expected"):
        check_example("function", function)


def test_options_are_listed_before_the_examples():
    arguments, _, examples = bk.discover.__doc__.partition("\nExamples:\n")
    assert "alpha:" in arguments
    assert "alpha:" not in examples
