"""Stage 2: works out separators, headers, the roles of columns, and the layout."""
