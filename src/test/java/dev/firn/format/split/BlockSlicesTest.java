package dev.firn.format.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.format.FileReport;
import dev.firn.format.FileRowReader;
import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.value.TypeMerging;
import dev.firn.source.spi.FileChangedException;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.OrcFiles;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Reads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.iceberg.types.Types;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The slices of a Parquet or ORC file add up to exactly the whole file, or are not joined. */
class BlockSlicesTest {
  private static final int ROWS = 1000;
  private static final int ROWS_PER_BLOCK = 100;
  private static final ReadSettings SETTINGS = Reads.settings();
  private static final TargetSchema TARGET =
      new TargetSchema(
          TypeMerging.schema(Map.of("id", Types.LongType.get())).columns(),
          HeaderMapping.NONE,
          Reads.settings("drop_columns=[v]").values());

  /** The number of rows that each slice gave, and the report on the whole file. */
  private record Outcome(List<Integer> rows, Optional<FileReport> report) {}

  private static byte[] file(String name, IntFunction<byte[]> text) {
    if (name.endsWith("orc")) {
      return OrcFiles.of(
          "id:bigint,v:string",
          ROWS,
          ROWS_PER_BLOCK,
          (columns, i) -> {
            ((LongColumnVector) columns[0]).vector[0] = i;
            ((BytesColumnVector) columns[1]).setRef(0, text.apply(i), 0, text.apply(i).length);
          });
    }
    return ParquetFiles.of(
        "required int64 id; required binary v (STRING);",
        writer ->
            writer
                .withRowGroupSize(1L)
                .withMinRowCountForPageSizeCheck(ROWS_PER_BLOCK)
                .withMaxRowCountForPageSizeCheck(ROWS_PER_BLOCK),
        ROWS,
        (row, i) ->
            row.append("id", (long) i).append("v", Binary.fromConstantByteArray(text.apply(i))));
  }

  private static byte[] padded(int row, int length) {
    return (row + "x".repeat(length)).getBytes(UTF_8);
  }

  private static Outcome read(String name, byte[] bytes, int slices, long taskMemory) {
    return read(name, bytes, slices, taskMemory, slice -> new Reads.Bytes(bytes));
  }

  /**
   * Reads the slices, and asserts that each row gets the id and the number that it has in the whole
   * file.
   */
  private static Outcome read(
      String name, byte[] bytes, int slices, long taskMemory, IntFunction<FileOpener> source) {
    SourceFile file = new SourceFile("mem:/" + name, "1", bytes.length, Instant.EPOCH);
    List<Integer> counts = new ArrayList<>();
    List<SliceReport> reports = new ArrayList<>();
    for (int i = 0; i < slices; i++) {
      SliceReader slice =
          SliceReader.open(
              source.apply(i),
              new FileSlice(file, i, slices),
              SETTINGS,
              TARGET,
              rows -> {},
              taskMemory);
      try (FileRowReader rows = slice.rows()) {
        int count = 0;
        for (Object[] row = rows.next(); row != null; row = rows.next()) {
          assertThat(row[0]).isEqualTo(slice.firstId() + count++);
          assertThat(rows.line()).isEqualTo(slice.firstId() + count);
        }
        counts.add(count);
        reports.add(slice.toSliceReport(rows.report()));
      }
    }
    return new Outcome(counts, SliceReport.join(file, reports, SETTINGS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.parquet", "a.orc"})
  void anyNumberOfSlicesGivesTheRowsIdsAndReportOfTheWholeFile(String name) {
    byte[] bytes = file(name, i -> padded(i, 1));
    Outcome whole = read(name, bytes, 1, Long.MAX_VALUE);
    assertThat(read(name, bytes, 3, Long.MAX_VALUE).rows).containsExactly(300, 400, 300);
    for (int slices = 2; slices < 26; slices++) {
      Outcome split = read(name, bytes, slices, Long.MAX_VALUE);
      assertThat(split.rows.stream().mapToInt(rows -> rows).sum()).isEqualTo(ROWS);
      assertThat(split.report.orElseThrow())
          .usingRecursiveComparison()
          .isEqualTo(whole.report.orElseThrow());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.parquet", "a.orc"})
  void slicesInferTheSameColumns(String name) {
    byte[] bytes = file(name, i -> padded(i, 2500));
    assertThat(Reads.inSlices(3, name, bytes, SETTINGS)).contains(Reads.file(name, bytes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.parquet", "a.orc"})
  void aBadBlockIsReportedOnlyByAReadOfTheWholeFile(String name) {
    byte[] bytes = file(name, i -> i == 950 ? new byte[] {-1} : padded(i, 1));
    assertThat(read(name, bytes, 3, Long.MAX_VALUE).report).isEmpty();
    Reads.file(name, bytes).assertHeld(951, "not valid UTF-8");
  }

  @Test
  void aFileThatCannotBeDividedIsReadByItsFirstSlice() throws IOException {
    byte[] parquet = file("a.parquet", i -> padded(i, 1));
    ByteArrayOutputStream zip = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(zip)) {
      out.putNextEntry(new ZipEntry("inner.parquet"));
      out.write(parquet);
    }
    for (Outcome outcome :
        List.of(
            read("large-groups.parquet", parquet, 3, 1000),
            read("archive.parquet", zip.toByteArray(), 3, Long.MAX_VALUE))) {
      assertThat(outcome.rows).containsExactly(ROWS, 0, 0);
      assertThat(outcome.report).containsInstanceOf(FileReport.Read.class);
    }
    assertThat(read("a.parquet", new byte[100], 3, Long.MAX_VALUE).report)
        .containsInstanceOf(FileReport.Bad.class);
  }

  @Test
  void slicesOfAFileThatChangesAreNotJoined() {
    byte[] bytes = file("a.parquet", i -> padded(i, 1));
    for (int changed : new int[] {0, 1, 2}) {
      IntFunction<FileOpener> source =
          slice -> new Watched(bytes, new ArrayList<>(), slice == changed);
      assertThat(read("a.parquet", bytes, 3, Long.MAX_VALUE, source).report).isEmpty();
    }
  }

  @Test
  void aSliceOfParquetTakesFourRequests() {
    byte[] bytes = file("a.parquet", i -> padded(i, 9000));
    List<Long> offsets = new ArrayList<>();
    read("a.parquet", bytes, 2, Long.MAX_VALUE, slice -> new Watched(bytes, offsets, false));
    assertThat(offsets).hasSize(2 * 4);
  }

  @Test
  void onlyFilesThatAreStoredAsTheyAreMayBeSplit() {
    assertThat(List.of("a.parquet", "a.snappy.parquet", "a.ORC"))
        .allMatch(name -> maySplit(name, "csv.skip_footer=1"));
    assertThat(maySplit("000000_0", "format=orc")).isTrue();
    assertThat(List.of("a.parquet.gz", "a.zip", "a.parquet.gpg"))
        .noneMatch(name -> maySplit(name, "format=parquet"));
    assertThat(maySplit("a.parquet", "on_error=rescue")).isFalse();
  }

  private static boolean maySplit(String name, String setting) {
    return FileSlice.maySplit(new SourceFile(name, "1", 1, Instant.EPOCH), Reads.settings(setting));
  }

  /** A file in memory that notes the offset of each request, and may have been replaced. */
  private record Watched(byte[] bytes, List<Long> offsets, boolean changed) implements FileOpener {
    @Override
    public InputStream read(SourceFile file, long offset) {
      offsets.add(offset);
      if (changed) {
        throw new FileChangedException(file);
      }
      return new Reads.Bytes(bytes).read(file, offset);
    }

    @Override
    public String relativePath(SourceFile file) {
      return file.name();
    }
  }
}
