"""Which rules can be trusted: discover, significant and productive."""
