"""Stage 5: from batches of rows to `Transactions`, with a code for each item."""
