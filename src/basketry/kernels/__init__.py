"""Compiled loops: arrays in, arrays out. They allocate nothing and know no item by name."""
