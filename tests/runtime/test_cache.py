"""The cache of compiled kernels: damaged, stale, shared, and out of reach."""

import os
import shutil
from pathlib import Path

import pytest

import basketry as bk
from tests.support import needs_posix, python

KERNEL = """
from basketry.runtime.compile import kernel
from basketry.kernels.constant import ANSWER

@kernel
def answer():
    return ANSWER
"""
IMPORT = "from basketry.kernels.answer import answer"


class Install:
    """A copy of Basketry with one more kernel, which is quick to compile."""

    def __init__(self, folder):
        self.package, self.cache = folder / "site/basketry", folder / "cache"
        self.path, self.constant = self.package.parent, self.package / "kernels/constant.py"
        shutil.copytree(Path(bk.__file__).parent, self.package)
        (self.package / "kernels/answer.py").write_text(KERNEL)
        self.constant.write_text("ANSWER = 1")
        self.upgrade = f"open({str(self.constant)!r}, 'w').write('ANSWER = 22')"

    def run(self, *lines, **env):
        """The kernel's answer, and whether it was compiled."""
        script = "\n".join([*lines, IMPORT, "print(answer())"])
        env = {"BASKETRY_CACHE": str(self.cache), "PYTHONPATH": str(self.path)} | env
        done = python("-c", script, env=env, cwd=self.cache.parent)
        assert done.returncode == 0, done.stderr
        self.notices = done.stderr
        return int(done.stdout), "Compiling" in done.stderr

    def saved(self):
        (path,) = self.cache.rglob("answer-*")
        return path


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_a_damaged_file_is_ignored_and_mended(install):
    assert install.run() == (1, True)
    content = bytearray(install.saved().read_bytes())
    content[len(content) // 3] ^= 1
    for damaged in (content, content[:100]):
        install.saved().write_bytes(damaged)
        assert install.run() == (1, True)
    assert install.run() == (1, False)


@pytest.mark.parametrize("module", ["runtime/vectors.py", "feedback.py"])
def test_a_change_to_any_source_empties_the_cache(install, module):
    install.run()
    with (install.package / module).open("a") as source:
        source.write("# changed\n")
    assert install.run() == (1, True)


def test_all_that_the_kernels_import_is_hashed():
    script = """
import importlib, pkgutil, sys
from basketry import kernels
for module in pkgutil.walk_packages(kernels.__path__, "basketry.kernels."):
    importlib.import_module(module.name)
print(*{name.split(".")[1] for name in sys.modules if name.startswith("basketry.")})
print(*sys.modules["basketry.runtime.source_digest"].PARTS)
"""
    imported, hashed = python("-c", script).stdout.splitlines()
    assert set(imported.split()) <= set(hashed.split())


def test_a_zip_file_is_cached_by_its_content(install):
    for answer in (1, 22):
        install.constant.write_text(f"ANSWER = {answer}")
        install.path = shutil.make_archive(install.package.parent, "zip", install.package.parent)
        assert install.run() == (answer, True)
    assert install.run() == (22, False)


def test_an_upgrade_after_the_import_keeps_no_old_code_as_new(install):
    assert install.run(IMPORT, install.upgrade) == (1, True)
    assert install.run() == (22, True)


def test_an_upgrade_between_two_imports_neither_takes_nor_spoils_the_old_code(install):
    install.run()
    other = "from basketry.runtime.compile import kernel; kernel(lambda: 0)()"
    assert install.run(other, install.upgrade) == (22, True)
    install.constant.write_text("ANSWER = 1")
    assert install.run() == (1, False)


def link_to(path):
    path.symlink_to(path.rename(path.with_name("moved")))


def give_away(path):
    if os.geteuid():
        pytest.skip("only root can change an owner")
    os.chown(path, 12345, -1)


@needs_posix
@pytest.mark.parametrize(
    "expose",
    [lambda path: path.chmod(0o720), lambda path: path.chmod(0o1702), give_away, link_to],
    ids=["group", "everyone", "owner", "link"],
)
def test_what_others_can_write_to_is_not_loaded(install, expose):
    install.run()
    expose(install.saved())
    assert install.run() == (1, True)
    assert "Cannot keep" not in install.notices  # It has replaced the file.
    expose(install.saved().parent)
    assert install.run() == (1, True)
    assert install.notices.count("Set BASKETRY_CACHE") == 1


@needs_posix
def test_a_shared_folder_and_an_open_umask_still_give_a_private_cache(install):
    install.cache.mkdir()
    install.cache.chmod(0o777)
    assert install.run("import os; os.umask(0)") == (1, True)
    assert install.run() == (1, False)
    modes = [path.stat().st_mode & 0o777 for path in (install.saved().parent, install.saved())]
    assert modes == [0o700, 0o600]


def test_an_unwritable_folder_only_costs_time(install):
    install.cache.write_text("a file")
    assert install.run() == (1, True)
    assert install.notices.count("Set BASKETRY_CACHE") == 1


@needs_posix
def test_no_home_folder_only_costs_time(install, tmp_path):
    homeless = "import os, pwd; os.environ.pop('HOME', 0); pwd.getpwuid = lambda uid: {}[uid]"
    assert install.run(homeless, BASKETRY_CACHE="", XDG_CACHE_HOME="") == (1, True)
    assert install.notices.count("Set BASKETRY_CACHE") == 1
    assert list(tmp_path.iterdir()) == [install.path]


def test_numba_without_a_private_name_only_costs_time(install):
    without = "import numba; del numba.core.{}".format
    assert install.run(without("compiler.CompileResult._reduce")) == (1, True)
    assert "not a version that Basketry knows" in install.notices
    assert install.run() == (1, True)
    assert install.run(without("compiler.CompileResult._rebuild")) == (1, True)
