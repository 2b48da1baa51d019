"""The help is in order, fits a terminal, and gives examples that run."""

import re
import shlex

import pytest
import typer.main
from typer.testing import CliRunner

import basketry as bk
from basketry.cli import app
from basketry.cli.help import GROUPS

COMMANDS = typer.main.get_command(app).commands
EXAMPLE = re.compile(r"(?m)^  basketry (.*)")


def printed(*words, status=0):
    done = CliRunner().invoke(app, words, prog_name="basketry", terminal_width=78)
    assert done.exit_code == status, done.exception
    return done.output


def test_each_command_is_in_one_group():
    assert sorted(" ".join(GROUPS.values()).split()) == sorted(COMMANDS)
    page = printed("--help")
    assert [name for name in COMMANDS if f"\n  {name} " not in page] == []
    assert printed(status=2).strip() == page.strip()


def test_each_option_is_named_and_with_help_all_explained():
    for name, command in COMMANDS.items():
        options = [p for p in command.params if p.param_type_name == "option" and not p.hidden]
        short = printed(name, "--help")
        whole = printed(name, "--help-all") if options else short
        assert max(map(len, (short + whole).splitlines())) <= 80, name
        for option in options:
            assert option.opts[0] in re.split(r"[\s,]", short)
            assert option.help in " ".join(whole.split())


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "compile"])
def test_the_examples_run_and_find_something(name, tmp_path, monkeypatch):
    """`compile` has its own test, as it takes a minute."""
    monkeypatch.chdir(tmp_path)
    bk.examples.write()
    examples = list(map(shlex.split, EXAMPLE.findall(printed(name, "--help"))))
    assert examples[-1][0] == name
    for words in examples:
        before = set(tmp_path.iterdir())
        assert len(printed(*words).splitlines()) > 1 or set(tmp_path.iterdir()) > before
