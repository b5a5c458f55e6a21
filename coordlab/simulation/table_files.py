"""Writes a table to CSV or Parquet a batch at a time."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Protocol, TypeVar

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


Encoded = TypeVar("Encoded")


class TableWriter(Protocol[Encoded]):
    """Workers call `encode`, which is the slow step. One thread then writes the batches."""

    def encode(self, table: pd.DataFrame | pa.Table) -> Encoded: ...

    def write(self, batches: Iterable[Encoded], file: BinaryIO) -> None: ...


class Csv:
    def encode(self, table: pd.DataFrame | pa.Table) -> tuple[str, pa.Buffer]:
        from pyarrow import csv

        table, rows = _arrow(table), pa.BufferOutputStream()
        ready = pa.table(list(map(_for_csv, table.columns)), table.column_names)
        csv.write_csv(ready, rows, csv.WriteOptions(include_header=False, batch_size=8192))
        return ",".join(table.column_names) + "\n", rows.getvalue()

    def write(self, batches: Iterable[tuple[str, pa.Buffer]], file: BinaryIO) -> None:
        for number, (header, rows) in enumerate(batches):
            if number == 0:
                file.write(header.encode())
            file.write(rows)


class Parquet:
    def encode(self, table: pd.DataFrame | pa.Table) -> pa.Table:
        return _arrow(table)

    def write(self, batches: Iterable[pa.Table], file: BinaryIO) -> None:
        from pyarrow import parquet

        batches = iter(batches)
        first = next(batches)
        with parquet.ParquetWriter(file, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_table(batch.cast(first.schema))


def format_of(path: Path) -> Csv | Parquet:
    return Parquet() if path.suffix.lower() == ".parquet" else Csv()


def _arrow(table: pd.DataFrame | pa.Table) -> pa.Table:
    if isinstance(table, pa.Table):
        return table
    return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)


def _for_csv(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """Guard text that a spreadsheet would run as a formula. Integers are faster to write."""
    if pa.types.is_floating(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    is_text = column.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(column.type)
    if not is_text:
        return column
    coded = column.combine_chunks().dictionary_encode()
    words = pa.array(map(as_text, coded.dictionary.to_pylist()), coded.dictionary.type)
    return pa.DictionaryArray.from_arrays(coded.indices, words, safe=False)
