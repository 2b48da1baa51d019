"""Results to and from files. `docs/reference/files.md` describes them."""
