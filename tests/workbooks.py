"""Writes the least that counts as an .xlsx, .ods or .xls, to make sheets that no program would."""

import struct
import zipfile

_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def _zip(path, parts):
    """Each part is some pieces of text."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in parts.items():
            with archive.open(name, "w") as part:
                for piece in pieces:
                    part.write(piece.encode())


def xlsx_cell(text, place=None):
    at = f' r="{place}"' if place else ""
    return f'<c{at} t="inlineStr"><is><t>{text}</t></is></c>'


def xlsx_row(cells):
    return f"<row>{''.join(map(xlsx_cell, cells))}</row>"


def write_xlsx(path, rows, shared=""):
    def relation(kind, target):
        one = f'<Relationship Id="r" Type="{_RELATION}/{kind}" Target="{target}"/>'
        return [f'<Relationships xmlns="{_PACKAGE}">{one}</Relationships>']

    sheets = '<sheets><sheet name="S" sheetId="1" r:id="r"/></sheets>'
    book = f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}">{sheets}</workbook>'
    sheet = [f'<worksheet xmlns="{_MAIN}"><sheetData>', *rows, "</sheetData></worksheet>"]
    parts = {
        "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": [book],
        "xl/_rels/workbook.xml.rels": relation("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": sheet,
        "xl/sharedStrings.xml": [f'<sst xmlns="{_MAIN}"><si><t>{shared}</t></si></sst>'],
    }
    _zip(path, parts)


def ods_row(cells, down=1, across=1):
    start = (
        f'<table:table-cell table:number-columns-repeated="{across}" office:value-type="string">'
    )
    row = "".join(f"{start}<text:p>{cell}</text:p></table:table-cell>" for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{down}">{row}</table:table-row>'


def write_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = [
        f"<office:document-content {spaces}><office:body><office:spreadsheet>",
        '<table:table table:name="S">',
        *rows,
        "</table:table></office:spreadsheet></office:body></office:document-content>",
    ]
    parts = {
        "mimetype": ["application/vnd.oasis.opendocument.spreadsheet"],
        "META-INF/manifest.xml": ["<manifest:manifest/>"],
        "content.xml": content,
    }
    _zip(path, parts)


def write_xls(path, numbers, sheets=1):
    """`numbers` are by row and column. Every sheet has the same."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def substream(kind, records):
        return record(0x809, struct.pack("<HH12x", 0x600, kind)) + b"".join(records) + record(0xA)

    def book(start):
        names = (b"%04d" % at for at in range(sheets))
        return substream(5, [record(0x85, struct.pack("<IxxBx", start, 4) + n) for n in names])

    cells = [record(0x203, struct.pack("<HHxxd", *at, value)) for at, value in numbers.items()]
    path.write_bytes(_compound_file(book(len(book(0))) + substream(0x10, cells)))


def _compound_file(stream):
    """Sectors of 512 bytes: the header, the table of chains, the directory, and the stream."""
    end, free, table, sectors = -2, -1, -3, 16

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3i36xiQ", name, len(name), kind, 1, free, free, child, start, size
        )

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x117i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0, *[free] * 108
    )
    chains = [table, end, *range(3, sectors + 2), end]
    directory = entry("Root Entry", 5, 1, end, 0) + entry("Workbook", 2, free, 2, 512 * sectors)
    return (
        header
        + struct.pack("<128i", *chains, *[free] * (128 - len(chains)))
        + directory.ljust(512, b"\0")
        + stream.ljust(512 * sectors, b"\0")
    )
