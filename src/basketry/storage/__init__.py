"""Results to and from files. `docs/results.md` describes them."""
