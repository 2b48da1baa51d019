"""Stage 6: changes to loaded baskets, such as exclusions, intervals and categories."""
