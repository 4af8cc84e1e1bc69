package dev.firn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.firn.testing.Json;
import dev.firn.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a source and a warehouse in it, and firn's commands on them. */
abstract class LocalRun {
  @TempDir Path folder;

  Path write(String path, String text) {
    return write(path, text.getBytes(UTF_8));
  }

  Path write(String path, byte[] bytes) {
    Path file = folder.resolve("data").resolve(path);
    return Programs.unchecked(
        () ->
            Files.write(
                Files.createDirectories(file.getParent()).resolve(file.getFileName()), bytes));
  }

  static String[] withPlaces(String... arguments) {
    return Stream.concat(
            Stream.of(arguments), Stream.of("--source", "data", "--warehouse", "the lake"))
        .toArray(String[]::new);
  }

  Programs.Output firn(String... arguments) {
    return InProcess.firn(folder, Map.of(), withPlaces(arguments));
  }

  /** Syncs, and gives the summary of the stream s. */
  Map<String, Object> sync(int code, String... settings) {
    Stream<String> flags =
        Stream.of(settings)
            .flatMap(
                setting ->
                    setting.startsWith("--")
                        ? Stream.of(setting)
                        : Stream.of("--set", "defaults." + setting));
    return firn(Stream.concat(Stream.of("sync", "--json"), flags).toArray(String[]::new))
        .expect(code)
        .stream("s");
  }

  /** Each row as its values joined by bars. */
  List<String> query(String sql) {
    return Json.objects(firn("query", sql, "--json").expect(0).json().get("rows")).stream()
        .map(row -> row.values().stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  List<String> columns() {
    return query("describe s").stream()
        .filter(row -> !row.startsWith("_"))
        .map(row -> StringUtils.substringBeforeLast(row, "|"))
        .toList();
  }
}
