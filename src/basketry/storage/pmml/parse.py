"""Picks the association model out of a PMML document, of any version, without building a tree."""

from dataclasses import dataclass, field
from xml.parsers import expat

Attributes = dict[str, str]


@dataclass
class Document:
    """The attributes of the elements of its association model."""

    model: Attributes = field(default_factory=dict)
    items: list[Attributes] = field(default_factory=list)
    itemsets: list[Attributes] = field(default_factory=list)
    members: list[list[str]] = field(default_factory=list)
    """For each of the `itemsets`, the ids of its items."""
    rules: list[Attributes] = field(default_factory=list)
    extensions: list[tuple[Attributes, list[str]]] = field(default_factory=list)
    """Each with the pieces of its text."""


def parse(content: bytes) -> Document:
    document, path = Document(), list[str]()

    def start(tag: str, attributes: Attributes) -> None:
        path.append(tag.rpartition(" ")[2])  # Each version has its own namespace.
        match path:
            case ["PMML", "AssociationModel", "AssociationRule"]:
                document.rules.append(attributes)
            case ["PMML", "AssociationModel", "Itemset", "ItemRef"]:
                document.members[-1].append(attributes.get("itemRef", ""))
            case ["PMML", "AssociationModel", "Itemset"]:
                document.itemsets.append(attributes)
                document.members.append([])
            case ["PMML", "AssociationModel", "Item"]:
                document.items.append(attributes)
            case ["PMML", "AssociationModel", "Extension"]:
                document.extensions.append((attributes, []))
            case ["PMML", "AssociationModel"] if document.model:
                raise ValueError("it has several association models. Save each in its own file")
            case ["PMML", "AssociationModel"]:
                document.model = attributes

    def text(piece: str) -> None:
        if path == ["PMML", "AssociationModel", "Extension"]:
            document.extensions[-1][1].append(piece)

    def refuse_doctype(*_: object) -> None:
        """Only a DOCTYPE can declare entities, which may fill the memory or name other files."""
        raise ValueError("it has a DOCTYPE, which is not safe to read. PMML needs none: delete it")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = text
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError) as error:  # The second is for an unknown encoding.
        raise ValueError(f"it is not well-formed XML: {error}") from None
    if not document.model:
        raise ValueError("it is no PMML document with an AssociationModel")
    return document
