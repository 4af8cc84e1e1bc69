"""Loads a folder of CSV files into a new Iceberg table with Polars, inferring the types.

The arguments are that folder, and an empty folder for the catalog and the table.
"""

import sys

import polars as pl
from pyiceberg.catalog.sql import SqlCatalog

source, warehouse = sys.argv[1:]
rows = pl.scan_csv(f"{source}/*", try_parse_dates=True)
catalog = SqlCatalog("bench", uri=f"sqlite:///{warehouse}/catalog.db", warehouse=f"file://{warehouse}")
catalog.create_namespace("bench")
table = catalog.create_table("bench.orders", rows.collect_schema().to_arrow())
rows.sink_iceberg(table, mode="append")
print(table.refresh().current_snapshot().summary["total-records"])
