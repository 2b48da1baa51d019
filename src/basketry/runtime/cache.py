"""A disk cache of compiled kernels that is either right or ignored.

Numba's own cache goes stale when a helper in another file changes, loads damaged machine code,
and fails where it cannot write. Here a file is named after everything that shaped it, and
carries a checksum. Loading a file runs its code, so only the user's own are read.

This leans on Numba's private names. Whatever goes wrong, the kernel is compiled instead.
"""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs

from basketry.errors import OutputError
from basketry.feedback import notice
from basketry.runtime import private_files, source_digest

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache:
    """What a Numba dispatcher asks of its cache."""

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__name__
        source_digest.note_import()

    def saved(self, sig: Any, target_context: Any) -> bytes | None:
        with suppress(Exception):
            if name := self._file_name(sig, target_context.codegen()):
                saved = private_files.read(_folder(), name)
                checksum, code = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
                if checksum == _checksum(name, code):
                    return code
        return None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            if code := self.saved(sig, target_context):
                rebuild = numba.core.compiler.CompileResult._rebuild
                return rebuild(target_context, *pickle.loads(code))
        _notice_once("Compiling for this processor. It takes some seconds, and later runs skip it.")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        try:
            name = self._file_name(sig, cres.codegen)
            code = numba.core.serialize.dumps(cres._reduce())
        except Exception:
            _announce_unkept(f"Numba {numba.__version__} is not a version that Basketry knows.")
            return
        try:
            if name:
                private_files.write(_folder(), name, _checksum(name, code) + code)
        except (OSError, RuntimeError) as error:
            _announce_unkept(_advice(error))

    def flush(self) -> None:
        pass

    def _file_name(self, signature: Any, codegen: Any) -> str | None:
        """From all that decides the machine code, or None if the source is not known."""
        if not (source := source_digest.digest()):
            return None
        versions = sys.version_info[:2], numba.__version__, llvmlite.__version__, np.__version__
        target = codegen.magic_tuple(), numba.config.BOUNDSCHECK
        key = repr((source, self._module, str(signature), versions, target))
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"


def writable_folder() -> Path:
    try:
        private_files.write(_folder(), "writable", b"")
    except (OSError, RuntimeError) as error:
        raise OutputError(f"Cannot keep the compiled code. {_advice(error)}") from None
    return _folder()


def _advice(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or str(error).rstrip(".")
    return f"Set BASKETRY_CACHE to a folder that you can write to ({cause})."


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _folder() -> Path:
    """Raises RuntimeError if that needs a home folder, and there is none."""
    folder = os.environ.get("BASKETRY_CACHE") or platformdirs.user_cache_dir("basketry")
    return Path(folder).expanduser()


def _announce_unkept(advice: str) -> None:
    _notice_once(f"Cannot keep the compiled code, so every run will compile. {advice}")


_notice_once = functools.cache(notice)
