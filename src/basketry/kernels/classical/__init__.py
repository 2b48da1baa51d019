"""Apriori, FP-growth, and the counting of given candidates."""
