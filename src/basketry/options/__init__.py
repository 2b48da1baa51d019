"""Each option once: its type, help and check, and where it applies.

The command reads this for `--help`, so nothing here may import Numba, NumPy or Polars.
"""
