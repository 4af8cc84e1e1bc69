package dev.firn.write.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.cli.InProcess;
import dev.firn.read.columnar.SparkRows;
import dev.firn.vector.RowBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests what {@link PageWriterPropertyTest} cannot compare with Iceberg's writer. */
class PageWriterTest {
  private static final Schema SCHEMA =
      new Schema(NestedField.required(1, "text", Types.StringType.get()));

  static {
    InProcess.silenceLogs();
  }

  @TempDir Path folder;

  private Table create(PartitionSpec spec) {
    Map<String, String> properties = Map.of(TableProperties.PARQUET_COMPRESSION, "uncompressed");
    return new HadoopTables(new Configuration())
        .create(SCHEMA, spec, properties, folder.toString());
  }

  /** Writes rows as they come from Spark, and returns false if the writer gives up. */
  private static boolean write(PageWriter writer, int rows, IntFunction<byte[]> text)
      throws IOException {
    RowBatch batch = RowBatch.of(List.of(Types.StringType.get()), null);
    for (int row = 0; row < rows; row++) {
      Object[] fields = {UTF8String.fromBytes(text.apply(row))};
      SparkRows.copy(new GenericInternalRow(fields), 0, batch.vector(0), batch.size());
      batch.keepRow();
      if (batch.isFull() || row == rows - 1) {
        if (!writer.write(List.of(batch.vector(0)), batch.size())) {
          return false;
        }
        batch.reset();
      }
    }
    return true;
  }

  private static DataFile write(Table table, int rows, IntFunction<byte[]> text)
      throws IOException {
    try (PageWriter writer = new PageWriter(RandomTable.oneRowGroup(table, 1 << 21))) {
      write(writer, rows, text);
      return writer.finish().get(0);
    }
  }

  @Test
  void aLongValueThatRepeatsBeforeAndAfterTheDictionaryOverflowsMakesNoHugePage()
      throws IOException {
    byte[] repeated = "x".repeat(20_000).getBytes(UTF_8);
    byte[] overflowing = "y".repeat(2_100_000).getBytes(UTF_8);
    Table table = create(PartitionSpec.unpartitioned());

    DataFile file = write(table, 2_000, row -> row == 1_000 ? overflowing : repeated);

    assertThat(new ParquetReads(Path.of(file.location())).pageSizes())
        .allMatch(size -> size < 4 << 20);
    table.newAppend().appendFile(file).commit();
    assertThat(IcebergGenerics.read(table).build())
        .map(row -> row.get(0, String.class).length())
        .hasSize(2_000)
        .containsOnlyOnce(overflowing.length)
        .containsOnly(overflowing.length, repeated.length);
  }

  /** An expression can make such a string, by a cast from binary. */
  @Test
  void aStringThatIsNotUtf8LeavesBoundsThatIcebergCanRead() throws IOException {
    byte[][] texts = {{'a'}, {'b', (byte) 0xff}};
    Table table = create(PartitionSpec.unpartitioned());
    table.newAppend().appendFile(write(table, 2, row -> texts[row])).commit();

    assertThat(table.newScan().filter(Expressions.equal("text", "b\ufffd")).planFiles()).hasSize(1);
  }

  @Test
  void aNullInARequiredColumnIsRefused() {
    assertThatThrownBy(
            () ->
                write(
                    create(PartitionSpec.unpartitioned()), 2, row -> row == 0 ? new byte[1] : null))
        .hasMessage("The required column text has a null");
  }

  @Test
  void rowsThatKeepReturningToClosedPartitionsMakeItGiveUpAndLeaveNoFile() throws IOException {
    Table parted = create(PartitionSpec.builderFor(SCHEMA).identity("text").build());
    int partitions = RandomTable.OPEN_FILES + 2;
    IntFunction<byte[]> inTurn =
        row -> new byte[] {(byte) ('a' + row / RowBatch.MAX_ROWS % partitions)};

    try (PageWriter writer = new PageWriter(RandomTable.oneRowGroup(parted, 1 << 21))) {
      assertThat(write(writer, partitions * RowBatch.MAX_ROWS, inTurn)).isTrue();
      assertThat(write(writer, 2 * partitions * RowBatch.MAX_ROWS, inTurn)).isFalse();
    }

    try (Stream<Path> left = Files.walk(folder.resolve("data"))) {
      assertThat(left).noneMatch(Files::isRegularFile);
    }
  }
}
