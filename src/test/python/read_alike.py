"""Checks that pyarrow, DuckDB and Polars read the page writer's files as they read Iceberg's own.

The argument is a folder of tables. Each has the page writer's files under data/, and beside that
folder one file of Iceberg's writer with the same rows. The column id is a row's place.
"""

import sys
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

DUCKDB = duckdb.connect(config={"autoinstall_known_extensions": False})
DUCKDB.sql("set TimeZone = 'UTC'")


class Arrow:
    @staticmethod
    def rows(files):
        return ds.dataset(files).to_table()

    @staticmethod
    def ids(files, column, test, value):
        field = pc.field(column)
        condition = {
            "null": field.is_null,
            "nan": field.is_nan,
            "=": lambda: field == value[0],
            "<=": lambda: field <= value[0],
            ">=": lambda: field >= value[0],
        }[test]()
        return ds.dataset(files).to_table(["id"], condition)["id"]


class DuckDb:
    @staticmethod
    def rows(files):
        return DUCKDB.read_parquet(files, hive_partitioning=False).to_arrow_table()

    @staticmethod
    def ids(files, column, test, value):
        # A variable is a constant of the column's own type, so the filter reaches the reader.
        DUCKDB.from_arrow(pa.table({"v": value})).create_view("witness")
        DUCKDB.sql("set variable v = (from witness)")
        condition = "is null" if test == "null" else f"{test.replace('nan', '=')} getvariable('v')"
        source = f"read_parquet({files}, hive_partitioning = false)"
        return DUCKDB.sql(f'select id from {source} where "{column}" {condition}').to_arrow_table()["id"]


class Polars:
    @staticmethod
    def rows(files):
        return pl.read_parquet(files, glob=False).to_arrow()

    @staticmethod
    def ids(files, column, test, value):
        field = pl.col(column)
        literal = pl.lit(pl.from_arrow(value)[0], pl.from_arrow(value).dtype)
        condition = {
            "null": field.is_null,
            "nan": field.is_nan,
            "=": lambda: field == literal,
            "<=": lambda: field <= literal,
            ">=": lambda: field >= literal,
        }[test]()
        return pl.scan_parquet(files, glob=False).filter(condition).select("id").collect()["id"].to_arrow()


def comparable(array):
    """Returns an array's content as nested lists, in which NaN equals itself and -0.0 differs from 0.0."""
    kind = array.type
    if pa.types.is_floating(kind):
        return list(map(repr, array.to_pylist()))
    if pa.types.is_struct(kind):
        return [array.is_null().to_pylist()] + [comparable(field) for field in array.flatten()]
    if pa.types.is_map(kind):
        entries = pa.struct([kind.key_field, kind.item_field])
        return comparable(array.cast(pa.list_(entries)))
    if pa.types.is_nested(kind):
        return [array.value_lengths().to_pylist(), comparable(array.flatten())]
    if pa.types.is_timestamp(kind):
        return array.cast(pa.int64()).to_pylist()
    if pa.types.is_date(kind):
        return array.cast(pa.int32()).to_pylist()
    return array.to_pylist()


def content(table):
    table = table.take(pc.sort_indices(table["id"]))
    return {name: comparable(table[name].combine_chunks()) for name in table.column_names}


def filters(values):
    """Yields tests, each with a value and the ids of the rows that must pass it."""
    missing = values.is_null(nan_is_null=True)
    nulls = values.is_null()
    for test, rows in (("null", nulls), ("nan", pc.and_not(missing, nulls))):
        if pc.any(rows).as_py():
            yield test, values.filter(rows)[:1], pc.indices_nonzero(rows)
    ordered = values.filter(pc.invert(missing)).sort()
    if len(ordered) > 0:
        for test, place in (("<=", 0), ("=", len(ordered) // 2), (">=", len(ordered) - 1)):
            yield test, ordered[place : place + 1], pc.indices_nonzero(pc.equal(values, ordered[place]))


def check(folder):
    ours = [str(file) for file in folder.glob("data/**/*.parquet")]
    icebergs = [str(file) for file in folder.glob("iceberg-*.parquet")]
    table = Arrow.rows(icebergs)
    expected = content(table)
    for reader in (Arrow, DuckDb, Polars):
        where = f"{reader.__name__} in {folder}"
        for name, values in content(reader.rows(ours)).items():
            if values != expected[name]:
                yield f"{where}: other values of {name}"
        for name in table.column_names:
            if pa.types.is_nested(table[name].type):
                continue
            for test, value, due in filters(table[name].combine_chunks()):
                if not set(due.to_pylist()) <= set(reader.ids(ours, name, test, value).to_pylist()):
                    yield f"{where}: {name} {test} {value[0]!r} skipped a row"


tables = sorted(Path(sys.argv[1]).iterdir())
faults = [fault for table in tables for fault in check(table)]
print(*faults, f"Read {len(tables)} tables", sep="\n")
sys.exit(bool(faults))
