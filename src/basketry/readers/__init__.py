"""Files, frames, matrices and Python objects, each into batches of baskets."""
