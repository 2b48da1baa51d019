"""Results to and from files. `docs/formats.md` describes them."""
