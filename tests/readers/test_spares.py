import weakref

import numpy as np

from basketry.model import arrow
from basketry.readers.spares import Spares

SIZE = 1 << 20


def test_memory_is_lent_again_only_once_no_view_or_column_has_it():
    spares = Spares()
    lent = spares.empty(SIZE, np.uint8)
    lent[:], start = 0, lent.ctypes.data
    view, column = lent[16:].view(np.int32)[2:], arrow.texts(lent[:16], [])
    del lent
    others = [spares.empty(SIZE, np.uint8)]
    del view
    others.append(spares.empty(SIZE, np.uint8))
    assert start not in [other.ctypes.data for other in others]
    assert column.to_list() == [""]
    del column
    assert spares.empty(SIZE // 4 - 9, np.int32).ctypes.data == start


def test_what_is_still_lent_keeps_no_spares_alive():
    spares = Spares()
    lent, lender = spares.empty(SIZE, np.uint8), weakref.ref(spares)
    del spares
    assert lender() is None
    assert len(lent) == SIZE
