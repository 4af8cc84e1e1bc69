package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The stop before a double load. */
class DoubleLoadIT extends LocalRun {
  @Test
  void stopsBeforeLoadingIntoAnotherToolsRows() {
    query("create table s (id bigint)");
    query("insert into s values (1)");
    write("s/1.csv", "id\n1\n");
    assertThat(sync(2).get("error").toString()).contains("has rows, but none from firn", "--force");
    assertThat(columns()).containsExactly("id|bigint");
    assertThat(sync(0, "--force")).containsEntry("rows", 1);
  }

  @Test
  void stopsBeforeLoadingAMovedSourceAgain() throws IOException {
    write("s/1.csv", "id\n1\n");
    sync(0);
    Files.move(folder.resolve("data"), folder.resolve("moved"));
    assertThat(
            InProcess.firn(folder, Map.of(), "sync", "--source", "moved", "--warehouse", "the lake")
                .expect(2)
                .err())
        .contains("loaded from outside");
    write("S/1.csv", "id\n1\n");
    assertThat(firn("sync").expect(2).err()).contains("loaded from another folder");
  }

  @Test
  void stopsWhenMostFilesChangeAtOnce() {
    IntStream.range(0, 100).forEach(i -> write("s/" + i + ".csv", "id\n1\n"));
    sync(0);
    IntStream.range(0, 51).forEach(i -> write("s/" + i + ".csv", "id\n1\n\n"));
    assertThat(sync(2).get("error").toString()).contains("51 of the 100 loaded files have changed");
  }

  @Test
  void stopsBeforeLoadingARenamedFolderIntoTheSameTable() throws IOException {
    write("old/1.csv", "id\n1\n");
    firn("sync", "--set", "defaults.table=s").expect(0);
    Files.move(folder.resolve("data/old"), folder.resolve("data/s"));
    assertThat(sync(2, "table=s").get("error").toString()).contains("was loaded from", "/old/");
  }
}
