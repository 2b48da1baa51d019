"""Questions about data and results, on top of the verbs."""
