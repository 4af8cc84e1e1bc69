package dev.firn.write.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.cli.InProcess;
import dev.firn.testing.Build;
import dev.firn.testing.Conda;
import dev.firn.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Checks that other programs read the page writer's files, with and without filters. {@link
 * PageWriterPropertyTest} does so for the Iceberg in firn's jar.
 */
class OtherReadersIT {
  private static final Path FOLDER = Programs.scratch();

  /** Returns a table of every primitive type for each codec, and some tables of random shapes. */
  static List<RandomTable> models() {
    return Stream.concat(
            LongStream.range(0, 4)
                .mapToObj(
                    seed ->
                        RandomTable.of(
                            seed, seed == 0 ? RandomTable.LONG : 2_500, RandomTable.PRIMITIVES)),
            LongStream.range(4, 14).mapToObj(RandomTable::of))
        .toList();
  }

  /**
   * Writes each table, and beside its data folder a file of Iceberg's writer with the same rows.
   */
  @BeforeAll
  static void write() throws IOException {
    InProcess.silenceLogs();
    for (RandomTable model : models()) {
      Table table =
          new HadoopTables(new Configuration())
              .create(
                  model.schema(), model.spec(), model.properties(), FOLDER + "/" + model.seed());
      DataFileSettings settings =
          model.rows().size() == RandomTable.LONG
              ? RandomTable.oneRowGroup(table, 1 << 12)
              : model.settings(table);
      model.append(table, settings, false);
      RandomTable.writeWithIceberg(table, PartitionSpec.unpartitioned(), null, model.rows());
    }
  }

  /** The oldest is 1.10 in the builds for Spark 3.5 and 4.0. There is no 1.10 for Spark 4.1. */
  @Test
  void theOldestIcebergReadsTheRows() {
    String version = Build.property("iceberg.oldest");
    String classPath =
        Stream.concat(
                Build.iceberg(version).stream()
                    .map(Path::toString)
                    .filter(jar -> jar.contains("spark-runtime")),
                Stream.of(System.getProperty("java.class.path")))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> java = new ArrayList<>(List.of(Programs.java(), "@src/main/launcher/jvm.options"));
    java.addAll(List.of(Build.quickJvm().split(" ", -1)));
    java.addAll(List.of("-cp", classPath, IcebergReads.class.getName(), FOLDER.toString()));

    assertThat(Programs.run(new ProcessBuilder(java)).expect(0).out().lines())
        .last()
        .isEqualTo(version);
  }

  @Test
  void pyarrowDuckDbAndPolarsReadTheRows() {
    ProcessBuilder python =
        new ProcessBuilder(
            Conda.pythonWithReaders().toString(),
            "-B",
            "src/test/python/read_alike.py",
            FOLDER.toString());

    assertThat(Programs.run(python).expect(0).out()).contains(models().size() + " tables");
  }
}
