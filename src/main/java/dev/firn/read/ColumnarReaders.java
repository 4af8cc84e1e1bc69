package dev.firn.read;

import dev.firn.read.columnar.SparkVector;
import dev.firn.vector.ValueVector;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Creates the readers when a batch is read as a DataFrame. Spark serialises this factory for the
 * tasks, so each task gets its own copy of the last three components.
 */
record ColumnarReaders(
    String scanId,
    ReadPlan plan,
    StructType schema,
    ReportAccumulator reports,
    RereadCheck rereadCheck,
    StopSignal stop)
    implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition split) {
    return true;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition split) {
    throw new UnsupportedOperationException("firn's files are read in columnar batches");
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition split) {
    SplitReader rows =
        new SplitReader(
            scanId,
            plan,
            (Split) split,
            (position, report) -> {
              rereadCheck.requireSame(position, report);
              reports.add(Map.entry(position, report));
            });
    return batchesOf(rows, schema, rows.vectors(), stop::isRaised);
  }

  /** Returns a reader that shows some of the vectors of {@code rows} to Spark, and closes it. */
  static PartitionReader<ColumnarBatch> batchesOf(
      SplitReader rows, StructType schema, List<ValueVector> vectors, BooleanSupplier stopped) {
    ColumnarBatch batch = SparkVector.batchOf(schema, vectors);
    return new PartitionReader<>() {
      @Override
      public boolean next() {
        batch.setNumRows(stopped.getAsBoolean() ? 0 : rows.next());
        return batch.numRows() > 0;
      }

      @Override
      public ColumnarBatch get() {
        return batch;
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }
}
