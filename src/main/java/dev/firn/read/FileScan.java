package dev.firn.read;

import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Presents a batch of files to Spark as a DataSource V2 table, with one input partition for each
 * {@link Split} (the files, or parts of files, that one task reads). Neither filters nor column
 * pruning are pushed down, because firn must check that every value fits its column.
 */
final class FileScan implements SupportsRead, Scan, Batch {
  private final StructType schema;
  private final List<Split> splits;
  private final PartitionReaderFactory readers;

  FileScan(StructType schema, List<Split> splits, PartitionReaderFactory readers) {
    this.schema = schema;
    this.splits = splits;
    this.readers = readers;
  }

  @Override
  public String name() {
    return "firn files";
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> this;
  }

  @Override
  public String description() {
    return name();
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return splits.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return readers;
  }
}
