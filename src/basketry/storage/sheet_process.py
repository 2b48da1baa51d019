"""The program that `sheets.read_sheet` runs. To start quickly, it imports nothing of ours.

It reads a workbook and prints the names of its sheets. Then it reads the number of one, and writes
that sheet as an Arrow stream.
"""

import json
import sys


def main(size: int, header_row: int | None) -> None:
    import fastexcel
    import nanoarrow.ipc

    try:
        book = fastexcel.read_excel(sys.stdin.buffer.read(size))
        print(json.dumps(book.sheet_names), flush=True)
        chosen = int(sys.stdin.buffer.readline())
        # With a header, the type of a column is inferred from all its rows.
        types = {"dtypes": "string"} if header_row is None else {"schema_sample_rows": None}
        sheet = book.load_sheet(chosen, header_row=header_row, skip_rows=0, **types)
        cells = nanoarrow.c_array(sheet)
    except fastexcel.FastExcelError as error:
        sys.exit(str(error).splitlines()[0])
    del book, sheet
    with nanoarrow.ipc.StreamWriter.from_writable(sys.stdout.buffer) as writer:
        writer.write_stream(cells)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
