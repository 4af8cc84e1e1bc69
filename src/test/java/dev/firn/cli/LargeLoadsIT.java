package dev.firn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.job.Destination;
import dev.firn.testing.Json;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;

/**
 * Tests the data files that the page writer makes, and large source files that are split between
 * tasks.
 */
class LargeLoadsIT extends LocalRun {
  /** Sets a Parquet property to its default value, which leaves the table to Iceberg's writer. */
  private static final String LEFT_TO_ICEBERG =
      "table_properties={write.parquet.page-size-bytes: 1048576}";

  private static final String FILLER = "x".repeat(2000);

  /** The number of rows that makes a file large enough to be split into two slices. */
  private static final int LARGE = 26_000;

  private <T> T inspect(String namespace, Function<CatalogNamespace, T> action) {
    try (CatalogNamespace catalog =
        CatalogNamespace.open(
            new Destination.Local(folder.resolve("the warehouse"), Map.of()), namespace)) {
      return action.apply(catalog);
    }
  }

  private static List<DataFile> dataFiles(CatalogNamespace catalog) {
    List<DataFile> files = new ArrayList<>();
    catalog
        .load("s")
        .orElseThrow()
        .newScan()
        .includeColumnStats()
        .planFiles()
        .forEach(task -> files.add(task.file()));
    return files;
  }

  /**
   * Returns the statistics of the table's only data file, without the bounds that depend on the
   * time of the batch.
   */
  private static List<Object> statistics(CatalogNamespace catalog) {
    Table table = catalog.load("s").orElseThrow();
    assertThat(dataFiles(catalog)).hasSize(1);
    DataFile file = dataFiles(catalog).get(0);
    List<Object> all =
        new ArrayList<>(
            List.of(
                file.recordCount(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                file.lowerBounds().keySet(),
                file.splitOffsets()));
    for (NestedField column : table.schema().columns()) {
      if (column.type().isPrimitiveType() && !column.name().matches("_olake.*|_cdc.*")) {
        Stream.of(file.lowerBounds(), file.upperBounds())
            .map(bounds -> bounds.get(column.fieldId()))
            .forEach(bound -> all.add("" + Conversions.fromByteBuffer(column.type(), bound)));
      }
    }
    return all;
  }

  private void writeRows(String name, int from, int to) {
    write(
        "s/" + name,
        IntStream.range(from, to)
            .mapToObj(i -> i + "," + (i % 7 == 0 ? "" : "note " + i) + "," + i + ".5\n")
            .collect(joining("", "id,note,price\n", "")));
  }

  @Test
  void thePageWriterGivesTheSameRowsAndStatisticsAsIcebergsOwnWriter() {
    writeRows("a.csv", 0, 20_000);
    writeRows("b é.csv", 20_000, 45_000);
    IntStream.range(0, 3).forEach(i -> writeRows("c" + i + ".csv", 45_000 + i, 45_001 + i));
    write(
        "s/d.parquet",
        ParquetFiles.of(
            """
            optional double price; optional int64 money (DECIMAL(12,2)); optional int32 day (DATE);
            optional int64 at (TIMESTAMP(MICROS,false)); optional binary raw; optional boolean ok;
            optional group place { optional float lat; repeated int32 floors; }""",
            2,
            (row, i) -> {
              row.append("price", Double.NaN).append("money", 150L).append("day", i);
              row.append("at", 5L).append("raw", "ab").append("ok", i == 0);
              row.addGroup("place").append("lat", -1.5f).append("floors", i);
            }));
    assertThat(sync(0, "--namespace=pages")).containsEntry("writer", "firn");
    assertThat(sync(0, "--namespace=iceberg", LEFT_TO_ICEBERG)).containsEntry("writer", "iceberg");

    assertThat(inspect("pages", LargeLoadsIT::statistics))
        .isEqualTo(inspect("iceberg", LargeLoadsIT::statistics));
    String columns =
        "id, note, price, money, day, at, raw, ok, place, _source_file, _source_version, _op_type, _last_modified_time, right(_olake_id, 12)";
    assertThat(
            query(
                "select %1$s from pages.s except all select %1$s from iceberg.s"
                    .formatted(columns)))
        .isEmpty();
    assertThat(
            query(
                "select count(*), count(distinct _olake_id) from pages.s where _olake_timestamp = _cdc_timestamp"))
        .containsExactly("45005|45005");
    // These queries rely on correct bounds for the row groups and pages.
    assertThat(query("select id from pages.s where _source_file like 'file:%c1.csv'"))
        .containsExactly("45001");
    List<Object> ids = inspect("pages", catalog -> RestCatalog.column(catalog, "s", "_olake_id"));
    for (Object id : List.of(ids.get(0), ids.get(30_000), ids.get(45_004))) {
      assertThat(query("select _olake_id from pages.s where _olake_id = '" + id + "'"))
          .containsExactly((String) id);
    }
  }

  @Test
  void theTablesSizesAndCodecAreObeyed() {
    writeRows("a.csv", 0, 30_000);
    sync(
        0,
        "--namespace=n",
        "table_properties={write.target-file-size-bytes: 600000, write.parquet.row-group-size-bytes: 200000, write.parquet.compression-codec: uncompressed}");

    List<DataFile> files = inspect("n", LargeLoadsIT::dataFiles);
    assertThat(files).hasSizeGreaterThan(2).allMatch(file -> file.fileSizeInBytes() < 800_000);
    assertThat(files).anyMatch(file -> file.splitOffsets().size() > 1);
    assertThat(files)
        .allMatch(file -> file.fileSizeInBytes() > 32 * file.recordCount())
        .allMatch(
            file ->
                file.fileSizeInBytes()
                    == Programs.unchecked(() -> Files.size(Path.of(file.location().substring(5)))));
    assertThat(query("select count(distinct id), count(distinct _olake_id), count(note) from n.s"))
        .containsExactly("30000|30000|25714");
  }

  private static String largeRows(int from) {
    return IntStream.range(from, from + LARGE)
        .mapToObj(i -> i + ",\"" + FILLER + "\n\"\"" + i + "\"\"\"\n")
        .collect(joining());
  }

  @Test
  void aLargeFileIsSharedBetweenTasksAndKeepsItsOrder() {
    write("s/large.csv", "id,note\n" + largeRows(0));
    assertThat(sync(0, "--namespace=n")).containsEntry("rows", LARGE);

    int tasks = Math.min(2, Runtime.getRuntime().availableProcessors());
    assertThat(inspect("n", LargeLoadsIT::dataFiles)).hasSize(tasks);
    assertThat(
            query(
                "select count(*), count_if(id + 1 = place and endswith(note, concat(id, '\"'))) from (select *, rank() over (order by _olake_id) place from n.s)"))
        .containsExactly(LARGE + "|" + LARGE);

    write("s/wider.csv", "id,note\n" + largeRows(0) + "0.5,last\n");
    assertThat(sync(0, "--namespace=n")).containsEntry("rows", LARGE + 1);
    assertThat(query("select count(distinct _file) from n.s where _source_file like '%wider.csv'"))
        .containsExactly(String.valueOf(tasks));
  }

  /** Returns a file of 14 row groups, in which the row with the given id is not valid UTF-8. */
  private static byte[] largeParquet(int badId) {
    return ParquetFiles.of(
        "required int32 id; required int32 k; required binary note (STRING);",
        7000,
        (row, i) ->
            row.append("id", (int) i)
                .append("k", i % 10)
                .append(
                    "note",
                    i == badId
                        ? Binary.fromConstantByteArray(new byte[] {-1})
                        : Binary.fromString(i + FILLER)));
  }

  @Test
  void aLargeParquetFileIsSharedBetweenTasksButLoadsOrIsHeldAsOne() {
    write("s/large.parquet", largeParquet(-1));
    sync(0, "--namespace=n");
    int tasks = Math.min(2, Runtime.getRuntime().availableProcessors());
    assertThat(inspect("n", LargeLoadsIT::dataFiles)).hasSize(tasks);
    sync(0, "--namespace=keyed", "mode=upsert", "key=[k]", "where=id < 6995");
    assertThat(query("select count(*), min(id), max(id) from keyed.s"))
        .containsExactly("10|6985|6994");

    write("s/bad.parquet", largeParquet(6900));
    assertThat(Json.objects(sync(3, "--namespace=n").get("held")))
        .singleElement()
        .satisfies(held -> assertThat(held).containsEntry("line", 6901));
    assertThat(query("select count(*), count_if(conv(right(_olake_id, 12), 16, 10) = id) from n.s"))
        .containsExactly("7000|7000");
  }

  @Test
  void aWronglySplitFileIsRereadWholeAndAnErrorReportsItsLineInTheFile() {
    write("s/first.csv", "id,note\n0,a\n");
    sync(0);
    String rows = largeRows(1);
    int middle = rows.indexOf("\"\"\"\n", rows.length() / 2) + 4;
    String lookalike = "-1,\"" + "-2,b\n".repeat(200_000) + "\"\n";
    write(
        "s/tricky.csv",
        "id,note\n" + rows.substring(0, middle) + lookalike + rows.substring(middle));
    write("s/bad.csv", "id,note\n" + rows + "1,2,3\n");

    Map<String, Object> stream = sync(3);
    assertThat(stream).containsEntry("rows", LARGE + 1);
    assertThat(Json.objects(stream.get("held")))
        .singleElement()
        .satisfies(held -> assertThat(held).containsEntry("line", 2 + 2 * LARGE));
    assertThat(query("select count(*), min(id), max(length(note)) from s"))
        .containsExactly(LARGE + 2 + "|-1|1000000");
  }
}
