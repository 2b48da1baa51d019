"""Settings for Sphinx, which `make docs` runs to build the manual into a site."""

import re
from importlib.metadata import version as version_of

from typer.main import get_command
from typer.testing import CliRunner

from basketry.cli import app as command
from basketry.kernels.rules.measures import MEASURES
from basketry.model.itemset_measures import ITEMSET_MEASURES

project = "Basketry"
release = version_of("basketry")
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
]

html_theme = "furo"
html_title = f"Basketry {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = False
smartquotes_action = "D"  # Only dashes, so that the quotes of a value such as "2GB" stay straight.
html_show_copyright = False

default_role = "literal"  # Docstrings put code in single backticks, as Markdown does.
napoleon_numpy_docstring = False
add_module_names = False
autodoc_member_order = "bysource"
maximum_signature_line_length = 80
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"


def _definitions(measures):
    rows = (f"| `{name}` | {measure.__doc__} |" for name, measure in measures.items())
    return "\n".join(["| Name | Definition |", "|---|---|", *rows])


def _help(*words):
    done = CliRunner().invoke(command, words, prog_name="basketry", terminal_width=100)
    assert done.exit_code == 0, done.output
    return f"```text\n{done.output}```\n"


def _help_of_each_command():
    group = get_command(command)
    for name in group.list_commands(None):
        has_more = any("--help-all" in option.opts for option in group.commands[name].params)
        yield f"### `{name}`\n\n{_help(name, '--help-all' if has_more else '--help')}"


myst_heading_anchors = 3  # Links to headings then work as on GitHub, and are checked.
myst_enable_extensions = ["deflist", "substitution"]
myst_substitutions = {
    "rule_measures": _definitions(MEASURES),
    "itemset_measures": _definitions(ITEMSET_MEASURES),
    "commands": "\n".join([_help("--help"), *_help_of_each_command()]),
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
