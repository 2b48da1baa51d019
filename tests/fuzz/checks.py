"""What must hold for any baskets that were accepted."""

from itertools import pairwise
from pathlib import Path

import numpy as np

import basketry as bk


def written(name, content):
    Path(name).write_bytes(content)
    return name


def load(name, content, options):
    check_baskets(bk.load(written(name, content), threads=1, **options))


def check_baskets(data):
    """What the kernels rely on, as they check no bounds."""
    check_lists(data.lists)
    assert (data.weights >= 0).all()
    assert len(data) >= 0
    assert len(data.to_polars().rows()) == len(data.lists.codes)
    if data.lists.amounts:
        assert len(data.lists.amounts.units) == len(data.lists.codes)
    if data.attributes is not None:
        assert data.attributes.height == len(data.lists)
    if data.sequences is not None:
        check_lists(elements := data.sequences.elements)
        check_offsets(data.sequences.starts, len(elements))
        assert len(data.sequences) == len(data.lists)
        assert set(elements.codes) == set(data.lists.codes)


def check_lists(lists):
    keys = lists.table.keys.to_list()
    assert all(one < other for one, other in pairwise(keys))
    assert (lists.codes < len(keys)).all()
    assert lists.table.rows().height == len(keys)
    check_offsets(lists.offsets, len(lists.codes))


def check_offsets(offsets, total):
    assert (offsets[0], offsets[-1]) == (0, total)
    assert (np.diff(offsets) >= 0).all()
