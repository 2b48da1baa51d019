import weakref

import numpy as np

from basketry.model import arrow
from basketry.readers.formats.buffer_pool import BufferPool

SIZE = 1 << 20


def test_memory_is_lent_again_only_once_no_view_or_column_has_it():
    buffers = BufferPool()
    lent = buffers.empty(SIZE, np.uint8)
    lent[:], start = 0, lent.ctypes.data
    view, column = lent[16:].view(np.int32)[2:], arrow.texts(lent[:16], [])
    del lent
    others = [buffers.empty(SIZE, np.uint8)]
    del view
    others.append(buffers.empty(SIZE, np.uint8))
    assert start not in [other.ctypes.data for other in others]
    assert column.to_list() == [""]
    del column
    assert buffers.empty(SIZE // 4 - 9, np.int32).ctypes.data == start


def test_what_is_still_lent_keeps_no_spares_alive():
    buffers = BufferPool()
    lent, lender = buffers.empty(SIZE, np.uint8), weakref.ref(buffers)
    del buffers
    assert lender() is None
    assert len(lent) == SIZE
