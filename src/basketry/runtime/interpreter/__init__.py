"""Runs a kernel's own source in Python, with the results that its machine code would give."""
