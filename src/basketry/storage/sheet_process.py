"""The program that `sheets.read_sheet` runs. To start quickly, it imports nothing of ours.

It reads a workbook and prints the names of its sheets. For each sheet's number that it is then
given, it prints a preview. When its input ends, it writes the last of them as an Arrow stream.
"""

import json
import sys


def main(size: int, header_row: int | None, preview_rows: int) -> None:
    import fastexcel
    import nanoarrow.ipc

    # With a header, the type of a column is inferred from all its rows.
    types = {"dtypes": "string"} if header_row is None else {"schema_sample_rows": None}
    try:
        book = fastexcel.read_excel(sys.stdin.buffer.read(size))
        print(json.dumps(book.sheet_names), flush=True)
        for number in sys.stdin.buffer:
            sheet = book.load_sheet(int(number), header_row=header_row, skip_rows=0, **types)
            cells, columns = nanoarrow.c_array(sheet), sheet.selected_columns
            top = (
                nanoarrow.Array(cells[: min(len(cells), preview_rows)]).iter_tuples()
                if columns
                else []
            )
            rows = [[str(cell) for cell in row if cell] for row in top]
            left = columns[0].absolute_index if columns else 0
            print(json.dumps([sheet.visible == "visible", len(cells), left, rows]), flush=True)
            del sheet
    except fastexcel.FastExcelError as error:
        sys.exit(str(error).splitlines()[0])
    del book
    with nanoarrow.ipc.StreamWriter.from_writable(sys.stdout.buffer) as writer:
        writer.write_stream(cells)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
