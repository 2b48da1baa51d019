"""The cases of the suite `limits` for documents, links, web logs, events and hierarchies."""

CASES = []
