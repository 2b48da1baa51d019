"""Stage 1: from bytes and objects to raw tables, or straight to batches."""
