package dev.firn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.cli.InProcess;
import dev.firn.job.Destination;
import dev.firn.testing.AvroFiles;
import dev.firn.testing.Build;
import dev.firn.testing.DeltaEncoding;
import dev.firn.testing.Json;
import dev.firn.testing.Packs;
import dev.firn.testing.ParquetFiles;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.SparkSubmit;
import dev.firn.testing.Workbooks;
import dev.firn.write.spark.GuardedSparkCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.ToolProvider;
import org.apache.iceberg.spark.SparkCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

/**
 * Runs the jar with spark-submit, so that an installed Spark's libraries and another version of
 * Iceberg come before the jar on the class path.
 */
class SubmitIT {
  /** The streams whose writes are looked up in the event log, with their settings. */
  private static final Map<String, String> APPENDED =
      Map.of(
          "plain", "{}",
          "parted", "{partition_by: [day(at)]}",
          "computed", "{computed: {twice: id * 2}, where: id > 1}");

  private final SparkSubmit spark = new SparkSubmit(Map.of());

  @TempDir Path folder;

  @AfterEach
  void stopSpark() {
    spark.close();
  }

  @Test
  void loadsEveryFormatThroughWriteToWidensAColumnAndReplacesAFile() throws IOException {
    Path stream = Files.createDirectories(folder.resolve("data/s"));
    writeEveryFormat(stream);
    List<String> codecs = List.of("bz2", "zst", "xz", "lz4", "snappy", "br");
    for (String codec : codecs) {
      Files.write(
          stream.resolve("i.tar." + codec),
          Packs.compress(codec, Packs.tar("a.csv", "id,kind\n0," + codec)));
    }
    Files.writeString(
        Files.createDirectories(folder.resolve("data/own")).resolve("_r[1].csv"), "spark\n");
    String iceberg = Build.property("iceberg.oldest");
    for (String name : APPENDED.keySet()) {
      Files.writeString(
          Files.createDirectories(folder.resolve("data/" + name)).resolve("a.csv"),
          "id,at\n1,2026-01-01T10:00:00Z\n2,2026-01-02T10:00:00Z\n");
    }

    assertAppendedThroughWriteTo(sync(SparkSubmit.inFront(Build.iceberg(iceberg))).expect(0));
    try (CatalogNamespace namespace = openNamespace()) {
      // Rewrite the table in an encoding that the vectorized reader of Iceberg 1.10 cannot read.
      DeltaEncoding.compact(
          namespace.load("s").orElseThrow(),
          RestCatalog.rows(namespace, "s"),
          folder.resolve("all.parquet"));
    }
    Files.writeString(stream.resolve("a.csv"), "id,kind\n0.5,wider\n");
    sync(SparkSubmit.inFront(Build.iceberg(iceberg))).expect(0);

    try (CatalogNamespace namespace = openNamespace()) {
      assertThat(RestCatalog.rows(namespace, "s"))
          .map(row -> row.getField("id") + " " + row.getField("kind"))
          .containsExactlyInAnyOrderElementsOf(
              Stream.concat(
                      codecs.stream().map("0.0 "::concat),
                      Stream.of(
                          "2.0 gzip",
                          "3.0 json",
                          "4.0 xml",
                          "5.0 xml",
                          "6.0 parquet",
                          "7.0 avro",
                          "8.0 excel",
                          "9.0 orc",
                          "0.5 wider"))
                  .toList());
      assertThat(
              namespace.load("s").orElseThrow().currentSnapshot().summary().get("iceberg-version"))
          .contains(iceberg);
      assertThat(RestCatalog.column(namespace, "own", "_c0")).containsExactly("spark");
    }
  }

  private static void writeEveryFormat(Path stream) throws IOException {
    Files.writeString(stream.resolve("a.csv"), "id,kind\n1,csv\n");
    Files.write(
        stream.resolve("b.csv.gz"), Packs.compress("gz", "id,kind\n2,gzip\n".getBytes(UTF_8)));
    Files.writeString(stream.resolve("c.json"), "{\"id\": 3, \"kind\": \"json\"}");
    Files.writeString(
        stream.resolve("d.xml"),
        "<all><r><id>4</id><kind>xml</kind></r><r><id>5</id><kind>xml</kind></r></all>");
    Files.write(
        stream.resolve("e.parquet"),
        ParquetFiles.of(
            "required int64 id; required binary kind (STRING);",
            1,
            (row, i) -> row.append("id", 6L).append("kind", "parquet")));
    Files.write(
        stream.resolve("f.avro"),
        AvroFiles.of(
            "snappy",
            "{'name':'id','type':'long'},{'name':'kind','type':'string'}",
            "{'id':7,'kind':'avro'}"));
    Files.write(
        stream.resolve("g.xlsx"),
        Workbooks.of(Workbooks.row("id", "kind"), Workbooks.row(8, "excel")));
    InProcess.spark()
        .get()
        .sql("select 9L id, 'orc' kind")
        .write()
        .orc(stream.resolve("h").toString());
  }

  /** Checks Spark's own record of each write, and that the page writer's commit came from it. */
  private void assertAppendedThroughWriteTo(Programs.Output sync) {
    List<Map<String, Object>> queries =
        spark
            .eventLogs()
            .lines()
            .filter(event -> event.contains("SparkListenerSQLExecutionStart"))
            .map(event -> JSON.std.mapFrom(event))
            .toList();
    for (String name : APPENDED.keySet()) {
      assertThat(sync.stream(name)).containsEntry("writer", "firn");
      assertThat(queries)
          .filteredOn(
              query ->
                  plan(query)
                      .lines()
                      .anyMatch(
                          line -> line.matches("AppendData .* firn\\.n\\.%s\\b.*".formatted(name))))
          .isNotEmpty()
          .allSatisfy(
              query -> {
                assertThat(plan(query))
                    .contains("firn page writer", "BatchScan")
                    .doesNotContain("Exchange");
                assertThat(query.get("details"))
                    .asString()
                    .contains("DataFrameWriterV2", ".append(");
                assertThat(Json.object(query.get("modifiedConfigs")))
                    .containsEntry("spark.sql.catalog.firn", GuardedSparkCatalog.class.getName());
              });
    }
    assertThat(GuardedSparkCatalog.class).isAssignableTo(SparkCatalog.class);
    try (CatalogNamespace namespace = openNamespace()) {
      assertThat(RestCatalog.column(namespace, "plain", "id")).containsExactly(1L, 2L);
      assertThat(RestCatalog.column(namespace, "computed", "twice")).containsExactly(4L);
      assertThat(namespace.load("parted").orElseThrow().currentSnapshot().summary())
          .containsEntry("changed-partition-count", "2")
          .containsEntry("total-records", "2")
          .containsKey("spark.app.id");
    }
  }

  private static String plan(Map<String, Object> query) {
    return (String) query.get("physicalPlanDescription");
  }

  /**
   * Uses a fake jar that only declares an old version, because no old Iceberg runtime exists for
   * Spark 4.1.
   */
  @Test
  void refusesAnOldIcebergInFront() throws IOException {
    Path old = folder.resolve("iceberg.jar");
    try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(old))) {
      jar.putNextEntry(new ZipEntry("iceberg-build.properties"));
      jar.write("git.build.version=1.6.1\n".getBytes(UTF_8));
    }

    assertThat(sync(SparkSubmit.inFront(List.of(old))).expect(2).err())
        .contains("Iceberg 1.6.1", Build.property("iceberg.oldest") + " or later");
    assertThat(folder.resolve("lake")).doesNotExist();
  }

  /** Uses a fake AWS SDK that only declares an old version. */
  @Test
  void refusesAnOldAwsSdkInFront() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("VersionInfo.java"),
            "package software.amazon.awssdk.core.util; public class VersionInfo { public static final String SDK_VERSION = \"2.23.18\"; }");
    Path classes = folder.resolve("classes");
    ToolProvider.getSystemJavaCompiler()
        .run(null, null, null, "-d", classes.toString(), source.toString());

    assertThat(sync(SparkSubmit.inFront(List.of(classes))).expect(2).err())
        .contains("AWS SDK 2.23.18", "EMR 7.12 or later");
    assertThat(folder.resolve("lake")).doesNotExist();
  }

  @Test
  void refusesASecondIcebergAmongTheSubmittedJars() {
    String iceberg = Build.property("cluster.iceberg");
    String jars = Build.iceberg(iceberg).stream().map(Path::toString).collect(joining(","));

    assertThat(sync(List.of("--jars", jars)).expect(2).err())
        .contains("Iceberg " + iceberg, "--jars");
  }

  private CatalogNamespace openNamespace() {
    return CatalogNamespace.open(new Destination.Local(folder.resolve("lake"), Map.of()), "n");
  }

  private Programs.Output sync(List<String> classPath) {
    List<String> options = new ArrayList<>(classPath);
    options.addAll(
        List.of(
            "--master",
            "local[2]",
            "--conf",
            "spark.sql.ui.explainMode=extended",
            "--conf",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "--conf",
            "spark.driver.extraJavaOptions="
                + Build.quickJvm()
                + " -XX:+BytecodeVerificationRemote"));
    Stream<String> arguments =
        Stream.of(
            "sync",
            "--json",
            "--source=" + folder.resolve("data"),
            "--warehouse=" + folder.resolve("lake"),
            "--namespace=n",
            "--set=defaults.on_rewrite=replace",
            "--set=streams={s: {enabled: true}, own: {reader: spark, format: csv}}",
            "--compact");
    Stream<String> streams = APPENDED.entrySet().stream().map(stream -> "--set=streams." + stream);
    return spark.run(options, Stream.concat(arguments, streams).toArray(String[]::new));
  }
}
