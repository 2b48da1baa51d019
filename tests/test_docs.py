"""The manual's examples. `make docs` checks its links."""

import doctest
import re
import shutil
import sys

import pytest

import basketry as bk
from tests.pages import BLOCK, PAGES, ROOT, commands, in_terminal, lay_out_examples, statements

WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    lay_out_examples(folder := tmp_path_factory.mktemp("files"))
    return folder


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_print_what_the_page_says(page, files, tmp_path, monkeypatch):
    if page.name == "switching.md":
        pytest.importorskip("pandas", "3", reason="earlier versions print a frozenset otherwise")
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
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


def test_the_reference_lists_every_public_name():
    text = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/reference/api/*.md"))
    listed = re.findall(r"(?m)^(?:   |\.\. auto\w+:: (?:basketry\.)?)(\w+)(?:\(\))?$", text)
    assert set(bk.__all__) - set(listed) == set()


def test_the_readme_leads_to_every_page():
    linked = {ROOT / name for name in re.findall(r"\((docs/.*?)\)", PAGES[0].read_text("utf-8"))}
    folders = ("guides/*", "explanations", "reference")
    assert {page for name in folders for page in ROOT.glob(f"docs/{name}/*.md")} - linked == set()
