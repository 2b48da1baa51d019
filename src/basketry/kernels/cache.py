"""A disk cache of compiled kernels that is either right or ignored.

Numba's own cache goes stale when a helper in another file changes, loads damaged machine code,
and fails where it cannot write. Here a file is named after everything that shaped it, and
carries a checksum.
"""

import functools
import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, config, serialize

from basketry.atomic import replacing
from basketry.feedback import notice

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            saved = self._path(sig, target_context.codegen()).read_bytes()
            checksum, code = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
            if hashlib.sha256(code).digest() == checksum:
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(code))
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        code = serialize.dumps(cres._reduce())
        path = self._path(sig, cres.codegen)
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(hashlib.sha256(code).digest() + code)
        except OSError:
            _announce_unwritable()

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = repr((_build(), str(signature), codegen.magic_tuple()))
        return _folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"


def _folder() -> Path:
    return Path(os.environ.get("BASKETRY_CACHE") or platformdirs.user_cache_dir("basketry"))


@functools.cache
def _build() -> tuple[object, ...]:
    """All that decides the machine code, apart from the processor and the argument types."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    versions = config.PYVERSION, numba.__version__, llvmlite.__version__, np.__version__
    return hashlib.sha256(sources).hexdigest(), versions, config.BOUNDSCHECK


@functools.cache
def _announce_compiling() -> None:
    notice("Compiling for this processor. It takes some seconds, and later runs skip it.")


@functools.cache
def _announce_unwritable() -> None:
    notice(
        f"Cannot keep the compiled code in {_folder()}, so every run will compile. "
        "Set BASKETRY_CACHE to a folder that you can write to."
    )
