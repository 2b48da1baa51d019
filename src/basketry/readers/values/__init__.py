"""Stage 3: what cells mean, as numbers, dates or words; and SQL over them."""
