"""Learns a short list of scored rules from a table. `basketry.sklearn` is its public face."""
