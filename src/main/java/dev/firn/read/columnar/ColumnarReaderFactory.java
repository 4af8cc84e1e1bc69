package dev.firn.read.columnar;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/** Creates readers that give Spark only columnar batches, and never single rows. */
public interface ColumnarReaderFactory extends PartitionReaderFactory {
  @Override
  default boolean supportColumnarReads(InputPartition split) {
    return true;
  }

  @Override
  default PartitionReader<InternalRow> createReader(InputPartition split) {
    throw new UnsupportedOperationException("firn's files are read in columnar batches");
  }
}
