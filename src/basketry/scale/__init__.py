"""Mining of data that is larger than memory, in pieces or on a cluster."""
