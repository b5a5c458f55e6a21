"""Writes a table to CSV or Parquet a part at a time."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from coordlab.errors import InputError
from coordlab.output.files import as_text, replacing


def check_file(path: str | Path, suffixes: tuple[str, ...] = (".csv", ".parquet")) -> Path:
    path = Path(path).expanduser()
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(
            f"{path} {'is a folder' if path.is_dir() else 'has no known ending'}. Name a file "
            f"that ends in {' or '.join(suffixes)}, such as results{suffixes[0]}."
        )
    return path


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is on the disk."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


class Csv:
    """`encode` does the slow half of writing, so that workers can share it."""

    def encode(self, table: pd.DataFrame | pa.Table) -> tuple[str, pa.Buffer]:
        from pyarrow import csv

        table, rows = _arrow(table), pa.BufferOutputStream()
        ready = pa.table(list(map(_for_csv, table.columns)), table.column_names)
        csv.write_csv(ready, rows, csv.WriteOptions(include_header=False, batch_size=8192))
        return ",".join(table.column_names) + "\n", rows.getvalue()

    def write(self, parts: Iterable[tuple[str, pa.Buffer]], file: BinaryIO) -> None:
        for number, (header, rows) in enumerate(parts):
            if number == 0:
                file.write(header.encode())
            file.write(rows)


class Parquet:
    def encode(self, table: pd.DataFrame | pa.Table) -> pa.Table:
        return _arrow(table)

    def write(self, parts: Iterable[pa.Table], file: BinaryIO) -> None:
        from pyarrow import parquet

        parts = iter(parts)
        first = next(parts)
        with parquet.ParquetWriter(file, first.schema) as writer:
            for part in chain([first], parts):
                writer.write_table(part.cast(first.schema))


def format_of(path: Path) -> Csv | Parquet:
    return Parquet() if path.suffix.lower() == ".parquet" else Csv()


def _arrow(table: pd.DataFrame | pa.Table) -> pa.Table:
    if isinstance(table, pa.Table):
        return table
    return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)


def _for_csv(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """Text is kept from being taken for a formula. Whole numbers are written faster as such."""
    if pa.types.is_floating(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    is_text = column.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(column.type)
    if not is_text:
        return column
    coded = column.combine_chunks().dictionary_encode()
    words = pa.array(map(as_text, coded.dictionary.to_pylist()), coded.dictionary.type)
    return pa.DictionaryArray.from_arrays(coded.indices, words, safe=False)
