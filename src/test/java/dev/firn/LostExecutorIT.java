package dev.firn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.cli.InProcess;
import dev.firn.job.Destination;
import dev.firn.testing.Build;
import dev.firn.testing.ExecutorKiller;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.SparkSubmit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests recovery when a real executor dies after reading the files and before their rows are
 * merged.
 */
class LostExecutorIT {
  @TempDir Path folder;

  private Path write(String path, String rows) throws IOException {
    Path file = folder.resolve("data").resolve(path);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "id,v\n" + rows);
  }

  private Path killerClasses() throws IOException {
    String name = ExecutorKiller.class.getName().replace('.', '/') + ".class";
    Path copy = folder.resolve("classes").resolve(name);
    Files.createDirectories(copy.getParent());
    try (InputStream bytes = getClass().getClassLoader().getResourceAsStream(name)) {
      Files.copy(bytes, copy);
    }
    return folder.resolve("classes");
  }

  @Test
  void anUpsertAndAReplacementAreRecomputedAndAFileThatHasChangedIsReadAnew() throws IOException {
    String[] sync = {
      "sync",
      "--json",
      "--source=" + folder.resolve("data"),
      "--warehouse=" + folder.resolve("lake"),
      "--namespace=n",
      "--set=defaults.on_rewrite=replace",
      "--set=streams.upsert={mode: upsert, key: [id]}",
      "--set=streams.changing={mode: upsert, key: [id]}"
    };
    for (String stream : List.of("upsert", "replace", "changing")) {
      write(stream + "/a.csv", "1,old\n2,old\n");
    }
    // A replacement copies rows only if the file shares a data file with another.
    write("replace/neighbour.csv", "7,kept\n");
    InProcess.firn(folder, Map.of(), sync).expect(0);
    write("upsert/b.csv", "2,newer\n2,newest\n3,new\n");
    write("replace/a.csv", "2,new\n3,new\n4,new\n");
    Path changing = write("changing/a.csv", "5,new\n");

    Programs.Output output;
    try (SparkSubmit spark = new SparkSubmit(Map.of())) {
      output =
          spark.run(
              List.of(
                  "--master",
                  "local-cluster[1,1,1024]",
                  "--driver-class-path",
                  killerClasses().toString(),
                  "--conf",
                  "spark.sql.extensions=" + ExecutorKiller.class.getName(),
                  "--conf",
                  "spark.driver.extraJavaOptions=%s -D%s=3 -D%s=%s"
                      .formatted(
                          Build.quickJvm(), ExecutorKiller.STREAMS, ExecutorKiller.FILE, changing)),
              sync);
    }

    assertThat(output.expect(0).err()).contains("Lost executor 0");
    assertThat(output.stream("upsert")).containsEntry("files_loaded", 1);
    assertThat(output.stream("replace")).containsEntry("rows", 3);
    assertThat(output.stream("changing")).containsEntry("rows", 2);
    assertThat(rows("upsert")).containsExactlyInAnyOrder("1,old", "2,newest", "3,new");
    assertThat(rows("replace")).containsExactlyInAnyOrder("2,new", "3,new", "4,new", "7,kept");
    assertThat(rows("changing")).containsExactlyInAnyOrder("5,new", ExecutorKiller.ADDED_ROW);
  }

  private List<String> rows(String table) {
    try (CatalogNamespace namespace =
        CatalogNamespace.open(new Destination.Local(folder.resolve("lake"), Map.of()), "n")) {
      return RestCatalog.rows(namespace, table).stream()
          .map(row -> row.getField("id") + "," + row.getField("v"))
          .toList();
    }
  }
}
