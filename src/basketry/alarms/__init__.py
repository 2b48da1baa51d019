"""Rules over events as warnings of incidents, and how good they are."""
