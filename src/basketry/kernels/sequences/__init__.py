"""The search for sequential patterns and rules. `docs/architecture.md` describes it."""
