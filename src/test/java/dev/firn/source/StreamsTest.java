package dev.firn.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.config.JobLoader;
import dev.firn.job.SourceSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamsTest {
  @TempDir Path root;

  private void touch(String... paths) throws IOException {
    for (String path : paths) {
      Files.createDirectories(root.resolve(path).getParent());
      Files.writeString(root.resolve(path), "id\n1\n");
    }
  }

  private Source source() {
    return Source.open(new SourceSettings.Folder(root.toString()));
  }

  private Streams find(List<String> selected, String... settings) {
    return Streams.find(
        new JobLoader(root, Map.of())
            .load(new JobLoader.Arguments(null, ".", null, null, selected, List.of(settings))),
        source());
  }

  private List<String> inScope(String... settings) {
    List<String> paths = new ArrayList<>();
    find(List.of(), settings)
        .all()
        .get(0)
        .list(source(), file -> paths.add(source().relativePath(file)));
    return paths;
  }

  @Test
  void eachTopFolderIsAStream() throws IOException {
    touch("Web Logs/a/b.csv", "orders/a.csv", "off/a.csv", ".git/config", "loose.csv", "README.md");
    Streams streams = find(List.of(), "streams.off.enabled=false", "streams.ordres.table=x");
    assertThat(streams.all()).extracting(FileStream::table).containsExactly("web_logs", "orders");
    assertThat(streams.warnings())
        .satisfiesExactly(
            loose -> assertThat(loose).contains("loose.csv").doesNotContain("README"),
            typo -> assertThat(typo).contains("ordres", "nearest is orders"));
    assertThat(find(List.of("orders")).all()).hasSize(1);
    assertThatThrownBy(() -> find(List.of("order"))).hasMessageContaining("nearest is orders");
  }

  @Test
  void foldersShareATableOnlyWhenToldTo() throws IOException {
    touch("a-b/1.csv", "a_b/1.csv");
    assertThatThrownBy(() -> find(List.of()))
        .hasMessageContaining("would both load into the table a_b");
    assertThat(find(List.of(), "streams.a-b.table=a_b").all())
        .allMatch(FileStream::sharesTable)
        .hasSize(2);
    assertThatThrownBy(() -> find(List.of(), "streams.a-b.table=firn_files"))
        .hasMessageContaining("cursor");
  }

  @Test
  void markersAndDocumentsAreNotData() throws IOException {
    touch(
        "s/_north.csv",
        "s/0000_part_00",
        "s/manifest.csv",
        "s/_SUCCESS",
        "s/.a.csv.crc",
        "s/a.csv.tmp",
        "s/A.PDF",
        "s/_temporary/0/a.csv",
        "s/x_$folder$",
        "s/_committed_12");
    assertThat(inScope()).containsExactly("s/0000_part_00", "s/_north.csv", "s/manifest.csv");
  }

  @Test
  void patternExcludeAndTimeChooseFiles() throws IOException {
    touch("s/keep-1.csv", "s/keep-old.csv", "s/keep-2.csv", "s/other.csv");
    Files.setLastModifiedTime(
        root.resolve("s/keep-2.csv"), FileTime.from(Instant.parse("2020-01-01T00:00:00Z")));
    assertThat(
            inScope(
                "defaults.pattern=s/keep",
                "defaults.exclude=-old",
                "defaults.modified_after=2020-01-01T02:00:00+01:00"))
        .containsExactly("s/keep-1.csv");
  }

  @Test
  void aLocalFileThatChangesWhileItIsReadIsNoticed() throws IOException {
    touch("s/a.csv");
    List<SourceFile> files = new ArrayList<>();
    source().list("s", files::add);
    try (InputStream in = source().read(files.get(0), 0)) {
      Files.writeString(root.resolve("s/a.csv"), "id\n1\n2\n");
      assertThatThrownBy(in::readAllBytes).isInstanceOf(FileChanged.class);
    }
  }
}
