"""Shows the work: trace, lattice, explain and inspect."""
