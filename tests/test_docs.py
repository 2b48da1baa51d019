import doctest
import re
import sys

import pytest

import basketry as bk
from tests.pages import BLOCK, PAGES, ROOT, commands, in_terminal, lay_out_examples, statements
from tests.reference import api_page


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch):
    if page.name == "switching.md":
        pytest.importorskip("pandas", "3", reason="earlier versions print a frozenset otherwise")
    lay_out_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        if language == "console":
            for command, shown in commands(block):
                assert in_terminal(command) == shown
        else:
            test = doctest.DocTest(statements(block), names, page.name, str(page), 0, None)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current_and_whole():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert page == api_page(), "Run `make docs`."
    assert [name for name in bk.__all__ if f"### `bk.{name}`" not in page] == ["examples"]
