"""Settings for Sphinx, which `make docs` runs to build the manual into a site."""

import re
from importlib.metadata import version as version_of

from basketry.kernels.rules.measures import MEASURES
from basketry.model.itemset_measures import ITEMSET_MEASURES

project = "Basketry"
release = version_of("basketry")
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinxcontrib.typer",
]

html_theme = "furo"
html_title = f"Basketry {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = False
smartquotes = False  # They would curl the quotes of values such as "2GB".
html_show_copyright = False

default_role = "literal"  # Docstrings put code in single backticks, as Markdown does.
add_module_names = False
autodoc_member_order = "bysource"
maximum_signature_line_length = 80
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"


def _definitions(measures):
    rows = (f"| `{name}` | {measure.__doc__} |" for name, measure in measures.items())
    return "\n".join(["| Name | Definition |", "|---|---|", *rows])


myst_heading_anchors = 3  # Links to headings then work as on GitHub, and are checked.
myst_enable_extensions = ["deflist", "substitution"]
myst_substitutions = {
    "rule_measures": _definitions(MEASURES),
    "itemset_measures": _definitions(ITEMSET_MEASURES),
}


def _without_type_of_options(app, what, name, member, options, signature, returns):
    """It is internal, and the signature lists its options one by one."""
    return signature and re.sub(r"(\*\*options): .*\)$", r"\1)", signature), returns


def _without_type_of_attribute(app, what, name, member, options, lines):
    """Napoleon takes the text before a colon for an attribute's type, so give it an empty one."""
    if what in ("attribute", "property") and lines and ":" in lines[0]:
        lines[0] = f": {lines[0]}"


def setup(app):
    app.connect("autodoc-process-signature", _without_type_of_options)
    app.connect("autodoc-process-docstring", _without_type_of_attribute, priority=0)
