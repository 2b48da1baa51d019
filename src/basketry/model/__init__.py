"""Transactions, itemsets and rules: immutable and columnar."""
