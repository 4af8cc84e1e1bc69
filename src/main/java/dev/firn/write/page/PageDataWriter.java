package dev.firn.write.page;

import dev.firn.read.StopSignal;
import dev.firn.read.columnar.SparkRows;
import dev.firn.read.columnar.Variants;
import dev.firn.util.JavaSerialization;
import dev.firn.vector.RowBatch;
import dev.firn.vector.ValueVector;
import dev.firn.write.parquet.DataFileSettings;
import dev.firn.write.parquet.PageWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * Gathers the rows that Spark hands to a task's writer into vectors, and passes those to the page
 * writer.
 */
final class PageDataWriter implements DataWriter<InternalRow> {
  record Factory(DataFileSettings settings, StopSignal stop) implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new PageDataWriter(settings, stop);
    }
  }

  /** A {@link TaskOutput} as bytes. This is not a record, because Kryo cannot serialise records. */
  static final class Message implements WriterCommitMessage {
    private final byte[] bytes;

    Message(TaskOutput output) {
      this.bytes = JavaSerialization.toBytes(output);
    }

    TaskOutput output() {
      return JavaSerialization.fromBytes(bytes);
    }
  }

  private final DataFileSettings settings;
  private final StopSignal stop;
  private final RowBatch batch;
  private final ValueVector[] vectors;
  private final PageWriter writer;
  private boolean scattered;

  private PageDataWriter(DataFileSettings settings, StopSignal stop) {
    this.settings = settings;
    this.stop = stop;
    List<NestedField> columns = settings.schema().columns();
    this.batch = RowBatch.of(columns.stream().map(NestedField::type).toList(), Variants::encode);
    this.vectors =
        IntStream.range(0, columns.size()).mapToObj(batch::vector).toArray(ValueVector[]::new);
    this.writer = new PageWriter(settings);
  }

  @Override
  public void write(InternalRow row) throws IOException {
    int position = batch.size();
    for (int i = 0; i < vectors.length; i++) {
      SparkRows.copy(row, i, vectors[i], position);
    }
    batch.keepRow();
    if (batch.isFull()) {
      flush();
    }
  }

  private void flush() throws IOException {
    if (batch.size() > 0 && !scattered && !writer.write(Arrays.asList(vectors), batch.size())) {
      scattered = true;
      stop.raise();
    }
    batch.reset();
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    flush();
    return new Message(scattered ? TaskOutput.SCATTERED : new TaskOutput(writer.finish(), false));
  }

  /** Does nothing, because {@link #close} follows and deletes the files of an unfinished writer. */
  @Override
  public void abort() {}

  @Override
  public void close() {
    writer.close();
    settings.io().close();
  }
}
