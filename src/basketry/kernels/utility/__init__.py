"""Itemsets by their amount, which the literature calls their utility."""
