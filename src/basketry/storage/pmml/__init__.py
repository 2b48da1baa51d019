"""PMML 4.4's association model, for exchange with arules and scoring engines."""
