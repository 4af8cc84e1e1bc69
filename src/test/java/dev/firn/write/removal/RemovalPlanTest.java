package dev.firn.write.removal;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.fail;
import static org.assertj.core.api.Assertions.tuple;

import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.DataFiles;
import dev.firn.schema.MetadataColumns;
import dev.firn.testing.Programs;
import dev.firn.write.commit.CommitGuard;
import dev.firn.write.commit.NewDataFiles;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.commit.WriteOutcome;
import dev.firn.write.spark.SparkNamespace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemovalPlanTest {
  private static final Schema SCHEMA =
      new Schema(
          NestedField.optional(1, "id", Types.LongType.get()),
          NestedField.optional(2, MetadataColumns.FILE, Types.StringType.get()));

  /** URLs with a long common start, some of which Java and UTF-8 put in different orders. */
  private static final List<String> URLS =
      List.of("a", "a.csv", "b", "c", "é", "～", "😀", "😀z").stream()
          .map("s3://bucket/a/long/prefix/"::concat)
          .toList();

  private static final List<String> STATISTICS =
      List.of("full", "full", "truncate(16)", "truncate(27)", "counts", "none");

  private static Table newTable() {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("n"));
    return catalog.createTable(
        TableIdentifier.of("n", "t"),
        SCHEMA,
        PartitionSpec.unpartitioned(),
        Map.of("write.delete.mode", "merge-on-read"));
  }

  private static OutputFile newFile(Table table) {
    return table.io().newOutputFile(table.location() + "/" + UUID.randomUUID() + ".parquet");
  }

  private static DataFile write(Table table, Schema schema, String statistics, List<String> urls) {
    table.updateProperties().set("write.metadata.metrics.default", statistics).commit();
    return Programs.unchecked(
        () -> {
          DataWriter<Record> writer =
              Parquet.writeData(newFile(table))
                  .schema(schema)
                  .withSpec(PartitionSpec.unpartitioned())
                  .metricsConfig(MetricsConfig.forTable(table))
                  .set("write.parquet.compression-codec", "uncompressed")
                  .createWriterFunc(GenericParquetWriter::create)
                  .build();
          try (writer) {
            for (String url : urls) {
              Record row = GenericRecord.create(schema);
              if (url != null) {
                row.setField(MetadataColumns.FILE, url);
              }
              writer.write(row);
            }
          }
          return writer.toDataFile();
        });
  }

  private static DataFile append(Table table, String statistics, String... urls) {
    DataFile file = write(table, SCHEMA, statistics, Arrays.asList(urls));
    table.newAppend().appendFile(file).commit();
    return file;
  }

  private static void deleteRow(Table table, DataFile file, int position) {
    DeleteFile deletes =
        Programs.unchecked(
            () -> {
              PositionDeleteWriter<Record> writer =
                  Parquet.writeDeletes(newFile(table))
                      .withSpec(PartitionSpec.unpartitioned())
                      .buildPositionWriter();
              try (writer) {
                writer.write(PositionDelete.<Record>create().set(file.location(), position));
              }
              return writer.toDeleteFile();
            });
    table.newRowDelta().addDeletes(deletes).commit();
  }

  private static PinnedTable pin(Table table) {
    var operations = ((BaseTable) table).operations();
    return new PinnedTable("t", new CatalogTable(operations, "t"), operations.current());
  }

  private static WriteOutcome remove(PinnedTable pinned, Set<String> urls) {
    return remove(pinned, urls, snapshot -> {});
  }

  private static WriteOutcome remove(PinnedTable pinned, Set<String> urls, LongConsumer announce) {
    SparkNamespace noSpark = new SparkNamespace(() -> fail("Spark was started"), null);
    CommitGuard guard = new CommitGuard(pinned, () -> true, announce);
    RemovalPlan plan = SourceFileSearch.plan(new StoredRows(noSpark, pinned), urls);
    return guard.guard(
        () ->
            plan.commit(
                new CatalogTable(guard, "t"),
                new NewDataFiles(pinned),
                RemovalMode.SOURCE_FILES,
                (layout, rows, clustered) -> fail("Rows were copied")));
  }

  private static void upgrade(Table table) {
    table.updateProperties().set("format-version", "3").commit();
  }

  private static List<FileScanTask> files(Table table) {
    List<FileScanTask> files = new ArrayList<>();
    DataFiles.forEach(table.newScan(), files::add);
    return files;
  }

  private static List<Object> urlsOfRows(Table table) {
    List<Object> urls = new ArrayList<>();
    IcebergGenerics.read(table).build().forEach(row -> urls.add(row.get(1)));
    return urls;
  }

  @Property(seed = "15", tries = 60)
  void exactlyTheRightRowsGoAndEmptiedDataFilesAreDropped(@ForAll long seed) {
    Random random = new Random(seed);
    Table table = newTable();
    Map<DataFile, List<String>> liveRows = new HashMap<>();
    for (int files = random.nextInt(4); files > 0; files--) {
      List<String> urls = new ArrayList<>();
      for (int rows = 1 + random.nextInt(3); rows > 0; rows--) {
        urls.add(random.nextInt(8) == 0 ? null : URLS.get(random.nextInt(URLS.size())));
      }
      String statistics = STATISTICS.get(random.nextInt(STATISTICS.size()));
      DataFile file = append(table, statistics, urls.toArray(String[]::new));
      if (urls.size() > 1 && random.nextInt(3) == 0) {
        int position = random.nextInt(urls.size());
        deleteRow(table, file, position);
        urls.remove(position);
      }
      liveRows.put(file, urls);
    }

    for (int round = 0; round < 3; round++) {
      if (random.nextInt(3) == 0) {
        upgrade(table);
      }
      Set<String> removed = URLS.stream().filter(url -> random.nextInt(3) == 0).collect(toSet());

      assertThat(remove(pin(table), removed)).isEqualTo(WriteOutcome.COMMITTED);

      liveRows.values().forEach(urls -> urls.removeAll(removed));
      liveRows.values().removeIf(List::isEmpty);
      assertThat(urlsOfRows(table))
          .containsExactlyInAnyOrderElementsOf(
              liveRows.values().stream().flatMap(List::stream).toList());
      assertThat(files(table))
          .extracting(task -> task.file().location())
          .containsExactlyInAnyOrderElementsOf(
              liveRows.keySet().stream().map(DataFile::location).toList());
    }
  }

  @ParameterizedTest
  @CsvSource({"2, parquet", "2, orc", "3, puffin"})
  void aDataFileHasOneDeleteFileWhichGoesWithIt(String version, String format) {
    Table table = newTable();
    table
        .updateProperties()
        .set("format-version", version)
        .set("write.delete.format.default", format)
        .commit();
    append(table, "full", "a", "b", "c", "d");

    remove(pin(table), Set.of("a", "c"));
    remove(pin(table), Set.of("d"));

    assertThat(urlsOfRows(table)).containsExactly("b");
    assertThat(files(table).get(0).deletes())
        .extracting(DeleteFile::format, DeleteFile::recordCount)
        .containsExactly(tuple(FileFormat.fromString(format), 3L));
    remove(pin(table), Set.of("b"));
    assertThat(table.currentSnapshot().summary())
        .contains(entry("total-data-files", "0"), entry("total-delete-files", "0"));
  }

  @Test
  void aModeThatCannotBeObeyedIsRefused() {
    Table table = newTable();
    append(table, "full", "a", "b");
    table.updateProperties().set("write.delete.mode", "mor").commit();

    assertThatThrownBy(() -> remove(pin(table), Set.of("a")))
        .hasMessageContainingAll("write.delete.mode", "'mor'", "table_properties");
  }

  @Test
  void aDataFileThatLacksTheColumnIsKept() {
    Table table = newTable();
    DataFile older = write(table, SCHEMA.select("id"), "full", Collections.nCopies(2, null));
    table.newAppend().appendFile(older).commit();
    remove(pin(table), Set.of("a"));

    assertThat(urlsOfRows(table)).hasSize(2);
  }

  @Test
  void thousandsOfUrlsAreRemovedWithoutReadingOtherDataFiles() {
    Table table = newTable();
    String[] urls = IntStream.range(0, 5000).mapToObj(i -> "02/" + i).toArray(String[]::new);
    DataFile restated = append(table, "full", urls);
    table.io().deleteFile(append(table, "full", "01/a", "01/b").location());
    table.io().deleteFile(append(table, "full", "03/a", "03/b").location());

    remove(pin(table), new HashSet<>(List.of(urls)));

    assertThat(files(table))
        .hasSize(2)
        .noneMatch(task -> task.file().location().equals(restated.location()));
  }

  @Test
  void aCompactionConflictsOnlyIfItMovesRowsThatAreToBeRemoved() {
    Table table = newTable();
    DataFile a = append(table, "full", "a");
    append(table, "full", "b");
    DataFile c = append(table, "full", "c");
    DataFile d = append(table, "full", "d");
    PinnedTable pinned = pin(table);
    DataFile merged = write(table, SCHEMA, "full", List.of("a", "c", "d"));
    table.newRewrite().deleteFile(a).deleteFile(c).deleteFile(d).addFile(merged).commit();

    assertThat(remove(pinned, Set.of("a", "b"))).isEqualTo(WriteOutcome.CONFLICT);
    assertThat(urlsOfRows(table)).containsExactlyInAnyOrder("a", "b", "c", "d");
    assertThat(remove(pinned, Set.of("b"))).isEqualTo(WriteOutcome.COMMITTED);
    assertThat(urlsOfRows(table)).containsExactlyInAnyOrder("a", "c", "d");
  }

  /** The removal drops the compacted file, gives it deletes, or drops it and gives another some. */
  @ParameterizedTest
  @ValueSource(strings = {"a b", "a", "a b c"})
  void aCompactionJustBeforeTheCommitIsSentConflictsToo(String urls) {
    Table table = newTable();
    DataFile old = append(table, "full", "a", "b");
    append(table, "full", "c", "d");
    DataFile copy = write(table, SCHEMA, "full", List.of("a", "b"));

    assertThat(
            remove(
                pin(table),
                Set.of(urls.split(" ")),
                snapshot -> table.newRewrite().deleteFile(old).addFile(copy).commit()))
        .isEqualTo(WriteOutcome.CONFLICT);
    assertThat(urlsOfRows(table)).containsExactlyInAnyOrder("a", "b", "c", "d");
  }

  @Test
  void aRewrittenDeletionVectorConflicts() throws IOException {
    Table table = newTable();
    upgrade(table);
    DataFile file = append(table, "full", "a", "b", "c");
    remove(pin(table), Set.of("a"));
    PinnedTable pinned = pin(table);
    DeleteFile old = files(table).get(0).deletes().get(0);
    var names = OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build();
    var copy = new BaseDVFileWriter(names, location -> null);
    try (copy) {
      copy.delete(file.location(), 0, table.spec(), null);
    }
    table
        .newRewrite()
        .validateFromSnapshot(pinned.head())
        .deleteFile(old)
        .addFile(copy.result().deleteFiles().get(0), old.dataSequenceNumber())
        .commit();

    assertThat(remove(pinned, Set.of("b"))).isEqualTo(WriteOutcome.CONFLICT);
    assertThat(urlsOfRows(table)).containsExactly("b", "c");
  }

  @Test
  void theInputOfATaskCanBeSentToAnExecutor() {
    Table table = newTable();
    deleteRow(table, append(table, "full", "a", "b"), 1);
    var task =
        new SourceColumnCheck(table.io(), SCHEMA, SCHEMA.findField(2), null, Set.of("a", "c"));
    var scan = table.newScan().includeColumnStats(List.of(MetadataColumns.FILE));
    var input = new FileTask.Share<>(List.of(scan.planFiles().iterator().next()));

    assertThat(task.run(SerializationUtils.roundtrip(input)).whole()).hasSize(1);
  }
}
