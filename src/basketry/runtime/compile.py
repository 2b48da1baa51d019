"""The one home of compile options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from basketry.runtime.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, so Python accounts for all memory,
# and passing an array costs no atomic reference count.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, nogil: bool = True) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher: Any = numba.njit(nogil=nogil, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def kernel_with_gil(function: Function) -> Function:
    """Compile a kernel that reads Python objects, which nobody may change meanwhile."""
    return kernel(function, nogil=False)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and cached inside them."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )
