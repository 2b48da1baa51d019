"""The verbs: check the options, load, and mine."""
