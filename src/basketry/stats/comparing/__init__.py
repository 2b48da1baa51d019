"""What changed: `compare` and `item_changes`. `docs/comparing.md` gives the method."""
