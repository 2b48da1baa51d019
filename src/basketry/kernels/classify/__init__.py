"""Loops for `basketry.classify`."""
