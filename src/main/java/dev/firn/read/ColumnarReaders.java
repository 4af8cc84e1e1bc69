package dev.firn.read;

import dev.firn.read.columnar.ColumnarReaderFactory;
import dev.firn.read.columnar.SparkVector;
import dev.firn.read.columnar.Variants;
import dev.firn.vector.RowBatch;
import dev.firn.vector.ValueVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Creates the readers when a batch is read as a DataFrame. Spark serialises this factory for the
 * tasks, so each task gets its own copy of the last three components.
 *
 * @param keyed the field ids of the {@link PerFileColumns} that a key replaces
 */
record ColumnarReaders(
    String scanId,
    ReadPlan plan,
    Set<Integer> keyed,
    ReportAccumulator reports,
    RereadCheck rereadCheck,
    TaskLink link)
    implements ColumnarReaderFactory {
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
    List<ValueVector> vectors = new ArrayList<>();
    for (int i = 0; i < plan.columns().size(); i++) {
      if (!keyed.contains(plan.columns().get(i).fieldId())) {
        vectors.add(rows.vectors().get(i));
      }
    }
    if (keyed.isEmpty()) {
      return batchesOf(rows, schema(), vectors, () -> link.isStopped() ? 0 : rows.next());
    }
    RowBatch key = RowBatch.of(List.of(Types.IntegerType.get()), Variants::encode);
    vectors.add(key.vector(0));
    return batchesOf(
        rows,
        schema(),
        vectors,
        () -> {
          int count = link.isStopped() ? 0 : rows.next();
          key.setConstant(0, rows.slicePosition());
          link.addFile(rows.slicePosition(), rows.fileValues());
          return count;
        });
  }

  StructType schema() {
    return PerFileColumns.rowSchema(plan.columns(), keyed);
  }

  /**
   * Returns a reader that shows vectors to Spark, and closes {@code rows}.
   *
   * @param next fills the vectors with the next rows, and returns their number
   */
  static PartitionReader<ColumnarBatch> batchesOf(
      SplitReader rows, StructType schema, List<ValueVector> vectors, IntSupplier next) {
    ColumnarBatch batch = SparkVector.batchOf(schema, vectors);
    return new PartitionReader<>() {
      @Override
      public boolean next() {
        batch.setNumRows(next.getAsInt());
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
