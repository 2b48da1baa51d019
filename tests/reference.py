"""Makes docs/api.md from the public signatures and docstrings."""

import inspect
import pkgutil
import re

import griffe

from tests.pages import ROOT

WIDTH = 100
INTRODUCTION = """# API reference

<!-- `make docs` writes this page from the source. -->

After `import basketry as bk`. Where a function takes `**options`, they are those of
[`bk.load`](#bkload). Names that are not on this page are internal, and may change.
"""

# Members that only the package's other modules use.
INTERNAL = {
    "Result": "lists sides counts values measures annotations also_from folds select_lists "
    "in_sequences unit check_columns take summary preview for_screen codes_by_row",
    "Transactions": "lists table negative_quantities measurements timeline from_codes subset "
    "sequences independent without_unused with_items read_from basket_names",
    "Recommender": "best_codes",
    "Page": "lines",
}


# The names in signatures that stand for other types.
TYPES = [
    "options.methods.Algorithm",
    "model.items.Item",
    "options.thresholds.Items",
    "options.thresholds.Kind",
    "options.thresholds.Ranking",
    "options.methods.Correction",
    "options.methods.Strategy",
]


def api_page():
    package = griffe.load("basketry", search_paths=[ROOT / "src"], allow_inspection=False)
    public = exported(package)
    functions = [member for member in public if member.is_function]
    errors = [member for member in public if member.name.endswith("Error")]
    classes = [member for member in public if member.is_class and member not in errors]
    sections = {
        "Functions": [links(f"`bk.{f.name}`" for f in functions), *entries(functions, "bk")],
        "Classes": entries(classes, "bk"),
        "What `Itemsets` and `Rules` share": body(package["model.result.Result"]),
        "Errors": entries(errors, "bk"),
        **{
            f"`{module.path}`": [*prose(module), *entries(exported(module), module.name)]
            for module in (package[name] for name in ("plot", "sklearn", "spark", "compat.mlxtend"))
        },
        "Types": ["\n".join(item(f"{package[t].name} = {package[t].value}") for t in TYPES)],
    }
    parts = [INTRODUCTION.strip(), links(sections)]
    for title, content in sections.items():
        parts += [f"## {title}", *content]
    return "\n\n".join(parts) + "\n"


def exported(module):
    members = [module[str(name)] for name in module.exports if str(name) != "examples"]
    return [member.final_target if member.is_alias else member for member in members]


def links(headings):
    return " ·\n".join(
        f"[{text}](#{re.sub('[`.]', '', text).lower().replace(' ', '-')})" for text in headings
    )


def entries(members, prefix):
    return [part for member in members for part in entry(member, prefix)]


def entry(member, prefix):
    yield f"### `{prefix}.{member.name}`"
    if member.is_function:
        yield from (signature(member, member.name), *prose(member))
        return
    start = member.members.get("__init__")
    if start and start.lineno:  # A dataclass's own has no line, and is not for users.
        yield signature(start, member.name)
    yield from prose(member)
    if start and start.lineno:
        yield from prose(start)
    if member.name in ("Itemset", "Pattern", "Rule"):
        yield from body(member.parent[f"_{member.name}"])
    if any(str(base).startswith("Result") for base in member.bases):
        yield "It has [these attributes and methods](#what-itemsets-and-rules-share)."
    elif member.name.endswith("Error"):
        yield "It is a kind of " + " and ".join(f"`{base}`" for base in member.bases) + "."
    yield from body(member)


def body(kind):
    """A class's attributes, and then its methods."""
    hidden = " ".join(INTERNAL.get(str(name), "") for name in (kind.name, *kind.bases)).split()
    members = [m for name, m in kind.members.items() if name[0].islower() and name not in hidden]
    if attributes := [m for m in members if m.is_attribute and m.annotation]:
        yield "Attributes:"
        yield "\n".join(item(f"{m.name}: {plain(m.annotation)}", *prose(m)) for m in attributes)
    for method in (member for member in members if member.is_function):
        yield from (f"#### `.{method.name}`", signature(method, method.name), *prose(method))


def signature(function, name):
    kinds, parts = griffe.ParameterKind, []
    parameters = [p for p in spelled_out(function) if p.name != "self"]
    for parameter in parameters:
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind, "")
        if parameter.kind is kinds.keyword_only and not any(part[0] == "*" for part in parts):
            parts.append("*")
        value = parameter.default
        if isinstance(value, griffe.ExprName):  # A constant's name would tell a reader nothing.
            value = function.package[value.canonical_path.removeprefix("basketry.")].value
        default = "" if stars or value is None else f" = {value}"
        parts.append(f"{stars}{parameter.name}: {plain(parameter.annotation)}{default}")
    if positional := sum(p.kind is kinds.positional_only for p in parameters):
        parts.insert(positional, "/")
    end = ")" if function.name == "__init__" else f") -> {plain(function.returns)}"
    text = f"{name}({', '.join(parts)}{end}"
    if len(text) > WIDTH:
        text = "".join([f"{name}(\n", *(f"    {part},\n" for part in parts), end])
    return f"```python\n{text}\n```"


def spelled_out(function):
    """Its parameters, with a verb's options one by one, as `help()` shows them."""
    shown = inspect.signature(running(function)).parameters
    written = {parameter.name: parameter for parameter in function.parameters}
    for name, parameter in shown.items():
        if name == "options":
            yield griffe.Parameter(name, annotation="Unpack[LoadOptions]", kind=written[name].kind)
        elif name in written:
            yield written[name]
        else:
            options = written["options"].annotation.slice.canonical_path
            declared = function.package[options.removeprefix("basketry.")].all_members[name]
            kind, default = griffe.ParameterKind.keyword_only, repr(parameter.default)
            yield griffe.Parameter(name, annotation=declared.annotation, kind=kind, default=default)


def running(member):
    return pkgutil.resolve_name(member.path)


def plain(annotation):
    return str(annotation).strip("'")


def prose(member):
    text = member.docstring and member.docstring.value
    text = running(member).__doc__ if text and member.is_function else text
    for section in griffe.Docstring(text).parse("google", warnings=False) if text else ():
        if section.kind is griffe.DocstringSectionKind.parameters:
            yield "\n".join(item(option.name, option.description) for option in section.value)
        elif section.kind is griffe.DocstringSectionKind.text:
            yield section.value


def item(name, description=""):
    return f"- `{name}`" + (f": {description}".replace("\n", "\n  ") if description else "")
