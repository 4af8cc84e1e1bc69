package dev.firn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.DataFiles;
import dev.firn.job.Destination;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Tests that what a table asks of its writer is done, either by the page writer or by leaving the
 * table to Iceberg's writer, and that the summary says which.
 */
class WriterChoiceIT extends LocalRun {
  private static final int ROWS = 2_000;

  /** The ids fall, and the notes are alike but not equal, so that they compress by degrees. */
  private static final String CSV =
      IntStream.range(0, ROWS)
          .mapToObj(i -> "%d,%d,the note of order %d\n".formatted(ROWS - i, i % 2, i * i))
          .collect(joining("", "id,part,note\n", ""));

  private CatalogNamespace catalog;

  @AfterEach
  void closeCatalog() {
    if (catalog != null) {
      catalog.close();
    }
  }

  /** Loads the same rows into a stream for each set of table properties. */
  private Programs.Output load(Map<String, String> properties, String... flags) {
    List<String> arguments = new ArrayList<>(List.of("sync", "--json", "--namespace=n"));
    properties.forEach(
        (stream, own) -> {
          write(stream + "/a.csv", CSV);
          arguments.add("--set=streams.%s.table_properties={%s}".formatted(stream, own));
        });
    arguments.addAll(List.of(flags));
    Programs.Output output = firn(arguments.toArray(String[]::new)).expect(0);
    catalog =
        CatalogNamespace.open(
            new Destination.Local(folder.resolve("the warehouse"), Map.of()), "n");
    return output;
  }

  private Table table(String name) {
    return catalog.load(name).orElseThrow();
  }

  private DataFile file(String table) {
    List<DataFile> files = new ArrayList<>();
    DataFiles.forEach(table(table).newScan().includeColumnStats(), task -> files.add(task.file()));
    return files.get(0);
  }

  private ColumnChunkMetaData firstChunk(String table) throws IOException {
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(new Path(file(table).location()), new Configuration()))) {
      return reader.getRowGroups().get(0).getColumns().get(0);
    }
  }

  @Test
  void thePageWriterObeysThePropertiesThatItAccepts() throws IOException {
    Map<String, String> streams =
        Map.of(
            "gzip", "write.parquet.compression-codec: gzip",
            "quick", "write.parquet.compression-level: -50",
            "thorough", "write.parquet.compression-level: 9",
            "metrics",
                "write.metadata.metrics.default: none, write.metadata.metrics.column.note: full",
            "few", "write.metadata.metrics.max-inferred-column-defaults: 2",
            "elsewhere", "write.data.path: '%s'".formatted(folder.resolve("other")),
            "hashed", "write.object-storage.enabled: true, write.summary.partition-limit: 5",
            "shuffled", "write.distribution-mode: hash");

    Programs.Output output =
        load(
            streams,
            "--set=streams.hashed.partition_by=[part]",
            "--set=streams.shuffled.partition_by=[part]");

    for (String stream : streams.keySet()) {
      assertThat(output.stream(stream)).containsEntry("writer", "firn");
      assertThat(RestCatalog.rows(catalog, stream)).hasSize(ROWS);
    }
    assertThat(firstChunk("gzip").getCodec()).isEqualTo(CompressionCodecName.GZIP);
    assertThat(file("quick").fileSizeInBytes())
        .isGreaterThan(file("thorough").fileSizeInBytes() * 3 / 2);
    assertThat(file("metrics").valueCounts()).containsKey(3).doesNotContainKeys(1, 2);
    assertThat(file("metrics").lowerBounds().get(3).remaining())
        .isEqualTo("the note of order 0".length());
    assertThat(file("few").lowerBounds()).containsKeys(1, 2).doesNotContainKey(3);
    assertThat(file("elsewhere").location()).startsWith(folder.resolve("other") + "/");
    assertThat(file("hashed").location()).containsPattern("/data/([01]+/){4}part=[01]/");
    assertThat(table("hashed").currentSnapshot().summary())
        .containsKey("partitions.part=0")
        .doesNotContainKey("spark.app.id");
    // Only a shuffle needs Spark.
    assertThat(table("shuffled").currentSnapshot().summary()).containsKey("spark.app.id");
  }

  @Test
  void icebergsWriterDoesWhatThePageWriterCannot() throws IOException {
    Programs.Output output =
        load(
            Map.of(
                "orc", "write.format.default: orc",
                "bloom", "write.parquet.bloom-filter-enabled.column.id: true",
                "s", ""));

    assertThat(output.stream("s")).containsEntry("writer", "firn");
    assertIcebergWrote(output.stream("orc"), "the table has the property write.format.default");
    assertThat(file("orc").format()).isEqualTo(FileFormat.ORC);
    assertIcebergWrote(output.stream("bloom"), "write.parquet.bloom-filter-enabled.column.id");
    assertThat(firstChunk("bloom").getBloomFilterOffset()).isPositive();

    table("s").replaceSortOrder().asc("id").commit();
    write("s/b.csv", CSV);
    assertIcebergWrote(sync(0, "--namespace=n", "--stream=s"), "the table has a sort order");
    assertThat(RestCatalog.rows(catalog, "s"))
        .filteredOn(row -> row.getField("_source_file").toString().endsWith("b.csv"))
        .map(row -> (Long) row.getField("id"))
        .hasSize(ROWS)
        .isSorted();
  }

  private static void assertIcebergWrote(Map<String, Object> stream, String reason) {
    assertThat(stream).containsEntry("writer", "iceberg").containsEntry("rows", ROWS);
    assertThat(stream.get("notes")).asString().contains("Iceberg's own writer", reason);
  }
}
