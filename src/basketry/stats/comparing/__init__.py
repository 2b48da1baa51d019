"""What changed: `compare` and `item_changes`. `docs/explanations/comparing.md` gives the method."""
