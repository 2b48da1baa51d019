"""The default search. `docs/architecture.md` describes it."""
