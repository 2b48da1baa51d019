"""The search by amount or by all-confidence."""
