"""The default search. `docs/how-it-works.md` describes it."""
