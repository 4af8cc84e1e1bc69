package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.cli.InProcess;
import dev.firn.config.JobLoader;
import dev.firn.job.Job;
import dev.firn.source.Sources;
import dev.firn.source.Streams;
import dev.firn.source.spi.Source;
import dev.firn.sync.report.StreamSummary;
import dev.firn.sync.report.SyncListener;
import dev.firn.sync.report.SyncListener.Pass;
import dev.firn.sync.state.SyncOptions;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import dev.firn.write.spark.SparkNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A first load has the same result whether it guesses its columns or infers them first. */
class SinglePassIT {
  private static final List<Pass> ONE_PASS = List.of(Pass.LOADING);

  /** The columns whose values depend on when a sync runs. */
  private static final Set<String> OF_THE_RUN =
      Set.of(
          "_olake_id", "_olake_timestamp", "_cdc_timestamp", "table_uuid", "batch", "recorded_at");

  @TempDir Path folder;
  private int loads;

  @Test
  void randomFilesLoadAlikeBothWays() {
    int seeds = Integer.getInteger("seeds", 30);
    int readOnce = 0;
    for (int seed = 0; seed < seeds; seed++) {
      RandomFirstLoad load = new RandomFirstLoad(seed);
      String source = "seed" + seed;
      load.writeTo(folder.resolve(source).resolve("s"));
      readOnce += loadBothWays(source, load.settings).equals(ONE_PASS) ? 1 : 0;
    }
    assertThat(readOnce).isBetween(seeds / 5, seeds * 4 / 5);
  }

  @Test
  void everyKindOfTableIsLoadedInOnePass() throws IOException {
    for (int file = 0; file < 3; file++) {
      write(
          "kinds/s/%d.csv".formatted(file),
          50,
          row -> row + ",2026-03-0%d,1.5".formatted(1 + row % 3));
    }
    write("kinds/s/1-empty.csv", 0, row -> "");
    for (List<String> settings :
        List.of(
            List.of("partition_by=[day(day)]"),
            List.of("computed={twice: amount * 2}", "where=id > 3", "drop_columns=[amount]"),
            List.of("mode=upsert", "key=[id]", "delete_when=id = 7"),
            List.of("mode=full_refresh"),
            List.of("table_properties={write.format.default: avro}"))) {
      assertThat(loadBothWays("kinds", settings)).as("%s", settings).isEqualTo(ONE_PASS);
    }
  }

  @Test
  void aValueBeyondTheSampleDecidesTheType() throws IOException {
    write("late/s/1.csv", 3000, row -> row + ",2026-03-01," + (row == 2999 ? "1.5" : "1"));
    assertThat(loadBothWays("late", List.of("where=id > 3")))
        .containsExactly(Pass.LOADING, Pass.PROFILING, Pass.LOADING);
  }

  @Test
  void aColumnThatFitsTheGuessCanStillGetAnotherType() throws IOException {
    // Dates that could have the day or the month first are strings, until one proves the order.
    write("order/s/1.csv", 20, row -> row + ",04/05/2026,1");
    write("order/s/2.csv", 20, row -> row + ",25/05/2026,1");
    write("order/s/3.csv", 20, row -> row + ",06/05/2026,1");
    assertThat(loadBothWays("order", List.of())).containsExactly(Pass.LOADING, Pass.LOADING);
  }

  @Test
  void typedFilesAreGuessedFromTheirSchemas() throws IOException {
    for (int file = 0; file < 3; file++) {
      writeParquet("typed/s/day=2026-03-0%d/a.parquet".formatted(file + 1), "int64", "n");
    }
    assertThat(loadBothWays("typed", List.of("partition_by=[day]"))).isEqualTo(ONE_PASS);
    assertThat(loadBothWays("typed", List.of("types={n: string}"))).isEqualTo(ONE_PASS);

    writeParquet("typed/s/day=2026-03-02/a.parquet", "int32", "n");
    assertThat(loadBothWays("typed", List.of())).isEqualTo(ONE_PASS);

    // With text in a column, the type depends on the values of the typed files too.
    Files.writeString(folder.resolve("typed/s/day=2026-03-03/b.csv"), "n,note\n1.5,x\n2.5,y\n");
    loadBothWays("typed", List.of());

    writeParquet("typed/s/day=2026-03-02/a.parquet", "int64", "other");
    assertThat(loadBothWays("typed", List.of())).hasSize(3);
  }

  private void writeParquet(String path, String type, String name) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    Files.write(
        folder.resolve(path),
        ParquetFiles.of(
            "required %s %s; optional binary note (STRING); optional group pair { required int32 a; }"
                .formatted(type, name),
            20,
            (row, number) -> {
              if (type.equals("int64")) {
                row.add(name, (long) number);
              } else {
                row.add(name, number);
              }
              row.append("note", "row " + number).addGroup("pair").add("a", number);
            }));
  }

  private void write(String path, int rows, IntFunction<String> row) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    Files.writeString(
        folder.resolve(path),
        IntStream.range(0, rows)
            .mapToObj(number -> row.apply(number) + "\n")
            .collect(Collectors.joining("", "id,day,amount\n", "")));
  }

  /** Compares the results of both ways, and returns the passes of the one that guesses. */
  private List<Pass> loadBothWays(String source, List<String> settings) {
    List<Pass> passes = new CopyOnWriteArrayList<>();
    Map<String, Object> expected = load(source, settings, "off", new CopyOnWriteArrayList<>());
    Map<String, Object> actual = load(source, settings, "1", passes);
    assertThat(actual.keySet()).as("%s %s", source, settings).isEqualTo(expected.keySet());
    expected.forEach(
        (what, value) ->
            assertThat(actual.get(what))
                .as("%s of %s %s", what, source, settings)
                .isEqualTo(value));
    return passes;
  }

  private Map<String, Object> load(
      String source, List<String> settings, String singlePassFrom, List<Pass> passes) {
    String warehouse = "warehouse" + loads++;
    List<String> all =
        Stream.concat(settings.stream(), Stream.of("single_pass_from=" + singlePassFrom))
            .map("defaults."::concat)
            .toList();
    Job job =
        new JobLoader(folder, Map.of())
            .load(new JobLoader.Arguments(null, source, warehouse, null, List.of(), all));
    SyncListener listener =
        new SyncListener() {
          @Override
          public void started(String stream, Pass pass, int files) {
            passes.add(pass);
          }
        };
    try (Source files = Sources.open(job.source());
        CatalogNamespace namespace = CatalogNamespace.open(job);
        SparkNamespace spark = new SparkNamespace(InProcess.spark(), namespace)) {
      Sync sync = new Sync(job, files, spark, SyncOptions.NONE, listener);
      StreamSummary summary =
          Programs.unchecked(() -> sync.run(Streams.find(job, files).all())).get(0);
      Map<String, Object> result = new TreeMap<>(describe(summary));
      result.put("cursor", rows(namespace, "firn_files"));
      result.put("data files", countDataFiles(folder.resolve(warehouse), job.namespace()));
      namespace.load("s").ifPresent(table -> result.putAll(describe(namespace, table)));
      return result;
    }
  }

  private static Map<String, Object> describe(StreamSummary summary) {
    return Map.of(
        "counts",
        List.of(summary.filesLoaded(), summary.rows(), summary.bytes(), summary.filesNewlyHeld()),
        "writer",
        Objects.toString(summary.writer()),
        "notes",
        summary.notes(),
        "held",
        summary.held(),
        "failure",
        summary.failure() == null ? "" : summary.failure().getMessage());
  }

  private static Map<String, Object> describe(CatalogNamespace namespace, Table table) {
    return Map.of(
        "columns", table.schema().columns(),
        "schemas", table.schemas().size(),
        "partitioning", table.spec().toString(),
        "properties", new HashMap<>(table.properties()),
        "snapshots", table.history().size(),
        "rows", rows(namespace, "s"));
  }

  private static List<String> rows(CatalogNamespace namespace, String table) {
    List<String> rows = new ArrayList<>();
    for (var row : RestCatalog.rows(namespace, table)) {
      // The details of an intent are the id of a snapshot.
      boolean isIntent =
          row.struct().field("state") != null && row.getField("state").equals("merging");
      rows.add(
          row.struct().fields().stream()
              .map(NestedField::name)
              .filter(name -> !OF_THE_RUN.contains(name) && !(isIntent && name.equals("details")))
              .map(name -> name + "=" + row.getField(name))
              .collect(Collectors.joining(" ")));
    }
    return rows.stream().sorted().toList();
  }

  private static long countDataFiles(Path warehouse, String namespace) {
    Path data = warehouse.resolve(namespace).resolve("s/data");
    return Programs.unchecked(
        () -> {
          try (Stream<Path> all = Files.walk(warehouse)) {
            return all.filter(path -> path.startsWith(data) && Files.isRegularFile(path)).count();
          }
        });
  }
}
