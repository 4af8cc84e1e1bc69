package dev.firn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.DataFiles;
import dev.firn.job.Destination;
import dev.firn.testing.Build;
import dev.firn.testing.Json;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;

/**
 * Tests files that could exhaust a small heap, or whose partition values are too long for a file
 * name. No such file may block its stream.
 */
class SmallHeapIT extends LocalRun {
  /**
   * Each open data file takes over 1MB, so a 512MB heap cannot keep one open for every partition.
   */
  private static final int PARTITIONS = 600;

  private Programs.Output syncIn(String heap, String... flags) {
    List<String> options = new ArrayList<>(List.of(Build.quickJvm().split(" ", -1)));
    options.addAll(List.of("-Xmx" + heap, "-XX:ActiveProcessorCount=2"));
    ProcessBuilder command =
        Programs.firn(
            options,
            "sync",
            "--json",
            "--namespace=n",
            "--source=" + folder.resolve("data"),
            "--warehouse=" + folder.resolve("the warehouse"));
    command.command().addAll(List.of(flags));
    return Programs.run(command);
  }

  private <T> T inspect(Function<CatalogNamespace, T> action) {
    try (CatalogNamespace namespace =
        CatalogNamespace.open(
            new Destination.Local(folder.resolve("the warehouse"), Map.of()), "n")) {
      return action.apply(namespace);
    }
  }

  private List<DataFile> dataFiles(String table) {
    List<DataFile> files = new ArrayList<>();
    return inspect(
        namespace -> {
          DataFiles.forEach(
              namespace.load(table).orElseThrow().newScan(), task -> files.add(task.file()));
          return files;
        });
  }

  private static String csv(String header, int rows, IntFunction<String> row) {
    return IntStream.range(0, rows).mapToObj(row).collect(joining("\n", header + "\n", "\n"));
  }

  private static String onePerPartition(String value) {
    return csv("id,p,v", PARTITIONS, i -> i + "," + i + "," + value);
  }

  @Test
  void manyPartitionsLoadInEveryKindOfWrite() {
    String[] settings = {
      "--set=defaults.partition_by=[p]",
      "--set=streams.upsert={mode: upsert, key: [id]}",
      "--set=streams.replace={on_rewrite: replace}",
      "--set=streams.widen={on_schema_change: widen}",
      "--set=streams.refresh={mode: full_refresh}"
    };
    List<String> streams = List.of("upsert", "replace", "widen", "refresh");
    write("append/a.csv", csv("id,p", 10_000, i -> i + "," + i % 5_000));
    streams.forEach(stream -> write(stream + "/a.csv", onePerPartition("1")));
    syncIn("512m", settings).expect(0);
    write("upsert/b.csv", onePerPartition("2"));
    write("replace/a.csv", onePerPartition("22"));
    write("refresh/a.csv", onePerPartition("222"));
    write("widen/b.csv", "id,p,v\n-1,0,x\n");
    syncIn("512m", settings).expect(0);

    assertThat(dataFiles("append")).hasSize(5_000).allMatch(file -> file.recordCount() == 2);
    String values = "select v, count(*), count(distinct p) from n.%s group by v order by v";
    assertThat(streams.stream().flatMap(stream -> query(values.formatted(stream)).stream()))
        .containsExactly("2|600|600", "22|600|600", "1|600|600", "x|1|1", "222|600|600");
  }

  /** The batch's keys are too many to broadcast. */
  @Test
  void aLargeUpsertIsShuffled() {
    String upsert = "--set=defaults={mode: upsert, key: [id], order_by: v}";
    write("s/a.csv", csv("id,v", 60_000, i -> "k" + i + ",1"));
    sync(0, "--namespace=n");
    write("s/b.csv", csv("id,v", 60_000, i -> "k" + (i + 20_000) + "," + i % 2 * 2));

    syncIn("512m", upsert).expect(0);

    assertThat(query("select v, count(*), count(distinct id) from n.s group by v order by v"))
        .containsExactly("0|10000|10000", "1|40000|40000", "2|30000|30000");
  }

  /**
   * Every value in a column differs, so Parquet dictionaries would hold the whole file in memory.
   */
  @Test
  void aVeryWideFileLoadsIntoUnpartitionedAndPartitionedTables() {
    String header =
        IntStream.range(0, 1_500).mapToObj(i -> "c" + i).collect(joining(",", "p,", ""));
    String text = csv(header, 4_000, i -> "1" + (",v" + i).repeat(1_500));
    write("plain/a.csv", text);
    write("parted/a.csv", text);

    syncIn("512m", "--set=streams.parted={partition_by: [p]}").expect(0);

    for (String table : List.of("plain", "parted")) {
      assertThat(query("select count(distinct c0), count_if(c0 = c1499) from n." + table))
          .containsExactly("4000|4000");
    }
  }

  /**
   * Writes a file with many small rows followed by twelve very large rows, so that a size estimate
   * based on the first rows is far too low. Also writes an ordinary file.
   */
  private void writeLargeValues(int megabytes) {
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    frames.writeBytes(Zstd.compress(csv("id,v", 500, i -> "0,small").getBytes(UTF_8)));
    for (int id = 1; id <= 12; id++) {
      String value = Character.toString('a' + id).repeat(megabytes << 20);
      frames.writeBytes(Zstd.compress((id + "," + value + "\n").getBytes(UTF_8), 1));
    }
    write("s/a.csv.zst", frames.toByteArray());
    write("s/b.csv", "id,v\n13,ordinary\n");
  }

  @Test
  void twelveValuesOf30MbLoadWithoutSpark() {
    writeLargeValues(30);

    assertThat(syncIn("1g").expect(0).stream("s")).containsEntry("rows", 513);

    assertThat(
            query(
                "select length(v), count(distinct id) from n.s where id between 1 and 12 group by 1"))
        .containsExactly((30 << 20) + "|12");
  }

  @Test
  void valuesTooLargeToSortHoldTheirFileAndTheOtherFileLoads() {
    writeLargeValues(60);

    Map<String, Object> stream =
        syncIn("512m", "--set=defaults.partition_by=[id]").expect(3).stream("s");

    assertThat(Json.objects(stream.get("held")))
        .singleElement()
        .satisfies(held -> assertThat(held).containsEntry("line", 502))
        .asString()
        .contains("a.csv.zst", "60 MB", "more memory", "--retry-held");
    assertThat(query("select id, v from n.s")).containsExactly("13|ordinary");
  }

  @Test
  void aHeapTooSmallForAnOrdinaryFileHoldsNothing() throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { required binary v; }");
    var file = new org.apache.hadoop.fs.Path(folder.resolve("data/s/a.parquet").toUri());
    try (var oneRowGroup = ExampleParquetWriter.builder(file).withType(schema).build()) {
      for (int i = 0; i < 70_000; i++) {
        oneRowGroup.write(new SimpleGroup(schema).append("v", i + "x".repeat(1_000)));
      }
    }

    assertThat(syncIn("64m").expect(2).err()).contains("ran out of memory", "-Xmx");

    assertThat(sync(0, "--namespace=n")).containsEntry("rows", 70_000);
  }

  @Test
  void partitionValuesTooLongForANameOrAKeyLoad() {
    String fits = "x".repeat(240);
    List<String> rows =
        List.of(
            "short,b,c,d,e",
            "é".repeat(50) + ",b,c,d,e",
            "y".repeat(300) + ",b,c,d,e",
            String.join(",", fits, fits, fits, fits, fits));
    write("s/a.csv", "a,b,c,d,e\n" + String.join("\n", rows));
    String[] settings = {
      "--namespace=n", "partition_by=[a, b, c, d, e]", "on_rewrite=replace", "csv.header=true"
    };
    sync(0, settings);
    write("s/a.csv", "a,b,c,d,e\n" + String.join("\n", rows) + "\n");
    sync(0, settings);

    assertThat(query("select concat_ws(',', a, b, c, d, e) from n.s"))
        .containsExactlyInAnyOrderElementsOf(rows);
    List<Object> firsts = inspect(namespace -> RestCatalog.column(namespace, "s", "a"));
    assertThat(dataFiles("s"))
        .allMatch(file -> file.location().length() < 1024)
        .anyMatch(file -> file.location().contains("/a=short/b=b/"))
        .map(file -> (Object) file.partition().get(0, String.class))
        .containsExactlyInAnyOrderElementsOf(firsts);
  }

  @Test
  void zeroAndNegativeZeroAreTwoPartitions() {
    write(
        "s/a.parquet",
        ParquetFiles.of(
            "required double p;", 4, (row, i) -> row.append("p", i % 2 == 0 ? 0d : -0d)));

    assertThat(sync(0, "--namespace=n", "partition_by=[p]")).containsEntry("rows", 4);
    assertThat(dataFiles("s")).hasSize(2).allMatch(file -> file.recordCount() == 2);
  }
}
