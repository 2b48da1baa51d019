"""What a newcomer gets: each way of installing, in an empty environment outside the checkout."""

import csv
import io
import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from tests.pages import ROOT
from tests.support import needs_posix

pytestmark = [pytest.mark.installs, needs_posix]

SOURCES = ".gitignore LICENSE Makefile README.md pyproject.toml src"
ORDERS = "orders.csv --basket Order --item Product"


def shell(command, folder, check=True):
    """Run in a folder whose `.venv` is active, with no way back to this checkout or its data."""
    hidden = "PYTHONPATH", "BASKETRY_DATA", "MAKEFLAGS", "MAKELEVEL"
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env |= {"PATH": f"{folder}/.venv/bin:{env['PATH']}", "PYTHON": sys.executable}
    env["PIP_COMPILE"] = "0"  # Most of the modules are never imported.
    done = subprocess.run(
        command, shell=True, cwd=folder, env=env, capture_output=True, text=True, timeout=600
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def quoted(path):
    return shlex.quote(str(path))


def install(requirement, folder):
    shell(f'"$PYTHON" -m venv .venv && .venv/bin/pip install {quoted(requirement)}', folder)
    (folder / "orders.csv").write_text("Order,Product\n1,tea\n1,jam\n2,tea\n2,jam\n3,tea\n")
    return folder


def check_main_job(folder):
    shown = shell(f"basketry rules {ORDERS} --min-count 2 --min-confidence 1", folder).stdout
    (rule,) = csv.DictReader(io.StringIO(shown))
    assert (rule["antecedent"], rule["consequent"], rule["count"]) == ('["jam"]', '["tea"]', "2")
    script = """
import basketry as bk
bk.rules([["tea", "jam"], ["tea"]], min_count=1, min_confidence=1).write("rules.parquet")
print(bk.read_rules("rules.parquet")[0][:3], bk.__file__)
"""
    shown = shell(f"python -c {shlex.quote(script)}", folder).stdout
    assert shown.startswith(f"(['jam'], ['tea'], 1) {folder}")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it would be if it were committed."""
    folder = tmp_path_factory.mktemp("repository")
    shell("git init", folder)
    shell(f"git --git-dir={quoted(folder / '.git')} -C {quoted(ROOT)} add {SOURCES}", folder)
    author = "-c user.name=test -c user.email=test@example.org"
    shell(f"git {author} commit --no-gpg-sign --no-verify -m test && git checkout .", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shell(f'"$PYTHON" -m pip wheel --no-deps {quoted(repository)}', folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def bare(wheel, tmp_path_factory):
    """A folder where the wheel is installed with no extras."""
    folder = install(wheel, tmp_path_factory.mktemp("bare"))
    (folder / "page.html").write_text("<p>Tea and jam")
    (folder / "rules.xlsx").write_bytes((ROOT / "tests/fixtures/saved/rules-1.xlsx").read_bytes())
    return folder


def test_the_wheel_holds_every_file_of_the_package(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == set(shell("git ls-files", repository / "src").stdout.split())
    assert "basketry/views/page/report.html" in packed


def test_the_wheel_runs_the_main_job(bare):
    check_main_job(bare)


def test_every_public_name_can_be_imported_with_no_extras(bare):
    shell("python -c 'from basketry import *; help(\"basketry\")'", bare)


@pytest.mark.parametrize(
    ("extra", "statement"),
    [
        ("database", "bk.load('postgresql:///shop?host=/no/such/folder', query='SELECT 1')"),
        ("html", "bk.load('page.html', layout='text')"),
        ("pandas", "rules.to_pandas()"),
        ("pandas", "import basketry.compat.mlxtend"),
        ("plot", "import basketry.plot"),
        ("plot", "bk.report(rules, 'report.html')"),
        ("sklearn", "bk.fires(rules, [['tea']])"),
        ("sklearn", "import basketry.sklearn"),
        ("spark", "import basketry.spark"),
        ("xlsx", "bk.load('rules.xlsx')"),
        ("xlsx", "bk.read_rules('rules.xlsx')"),
        ("xlsx", "rules.write('new.xlsx')"),
    ],
)
def test_python_says_how_to_install_a_missing_extra(bare, extra, statement):
    script = f"""
import basketry as bk
rules = bk.rules([["tea", "jam"]], min_count=1)
try:
    {statement}
except bk.BasketryError as error:
    print(error)
"""
    assert f'pip install ".[{extra}]"' in shell(f"python -c {shlex.quote(script)}", bare).stdout


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("html", "rules page.html --layout links"),
        ("plot", f"rules {ORDERS} -o report.html"),
        ("xlsx", f"rules {ORDERS} -o new.xlsx"),
        ("xlsx", "rules rules.xlsx"),
    ],
)
def test_the_command_says_how_to_install_a_missing_extra(bare, extra, command):
    done = shell(f"basketry {command}", bare, check=False)
    assert done.returncode == 1
    assert re.fullmatch(rf'Error: This needs \w+\. .*: pip install "\.\[{extra}\]"\n', done.stderr)


def test_an_install_from_git_runs_the_main_job_and_takes_the_advice(repository, tmp_path):
    check_main_job(install(f"git+{repository.as_uri()}", tmp_path))
    command = f"basketry rules {ORDERS} --min-count 2 -o rules.xlsx && basketry report rules.xlsx"
    for _ in ("xlsx", "plot"):
        (advice,) = re.findall("pip install .*", shell(command, tmp_path, check=False).stderr)
        shell(f"cd {quoted(repository)} && {advice}", tmp_path)
    shell(command, tmp_path)
    assert "jam" in (tmp_path / "rules.html").read_text("utf-8")


def test_the_readmes_commands_in_a_fresh_clone(repository, tmp_path):
    block = re.search(r"(?s)```sh\n(make .*?)```", (ROOT / "README.md").read_text())[1]
    example, test = (line.partition("#")[0] for line in block.splitlines())
    shell(f"git clone {quoted(repository)} .", tmp_path)
    assert '"[""tent""]","[""sleeping bag""]"' in shell(example, tmp_path).stdout
    # The second is the one that is running now, so it is only rehearsed.
    assert "pytest" in shell(f"{test} --dry-run", tmp_path).stdout
    assert shell("git status --short", tmp_path).stdout == ""
