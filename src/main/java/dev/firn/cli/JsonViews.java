package dev.firn.cli;

import dev.firn.inspect.Check;
import dev.firn.inspect.Discovery;
import dev.firn.job.Failure;
import dev.firn.maintain.Compactor;
import dev.firn.schema.Fault;
import dev.firn.schema.Setting;
import dev.firn.sync.StreamSummary;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Results as programs read them. Fields may be added in later releases, but never changed or
 * removed.
 */
final class JsonViews {
  private JsonViews() {}

  static Map<String, Object> sync(
      String namespace,
      boolean dryRun,
      Duration took,
      List<StreamSummary> streams,
      List<String> warnings,
      List<Compactor.Result> compacted) {
    return object(
        "namespace",
        namespace,
        "dry_run",
        dryRun,
        "seconds",
        Math.round(took.toMillis() / 100.0) / 10.0,
        "streams",
        streams.stream().map(JsonViews::stream).toList(),
        "warnings",
        warnings,
        "compacted",
        compaction(compacted));
  }

  private static Map<String, Object> stream(StreamSummary stream) {
    return object(
        "stream",
        stream.stream(),
        "table",
        stream.table(),
        "files_listed",
        stream.filesListed(),
        "files_loaded",
        stream.filesLoaded(),
        "files_adopted",
        stream.filesAdopted(),
        "files_held",
        stream.held().size(),
        "files_newly_held",
        stream.filesNewlyHeld(),
        "files_ignored",
        stream.filesIgnored(),
        "rows",
        stream.rows(),
        "bytes",
        stream.bytes(),
        "notes",
        stream.notes(),
        "held",
        held(stream.held()),
        "error",
        message(stream.failure()));
  }

  static Map<String, Object> discover(
      String source, List<Discovery> streams, List<String> warnings) {
    return object(
        "source",
        source,
        "streams",
        streams.stream().map(JsonViews::discovery).toList(),
        "warnings",
        warnings);
  }

  private static Map<String, Object> discovery(Discovery stream) {
    return object(
        "stream", stream.stream(),
        "table", stream.table(),
        "files", stream.files(),
        "files_ignored", stream.filesIgnored(),
        "bytes", stream.bytes(),
        "rows", stream.rows(),
        "formats", stream.formats(),
        "columns",
            stream.columns().entrySet().stream()
                .map(column -> object("name", column.getKey(), "type", column.getValue()))
                .toList(),
        "notes", stream.notes(),
        "held", held(stream.held()));
  }

  static Map<String, Object> check(List<Check.Line> lines) {
    return object(
        "ok", lines.stream().allMatch(line -> line.failure() == null),
        "checks",
            lines.stream()
                .map(
                    line ->
                        object(
                            "check",
                            line.subject(),
                            "status",
                            status(line),
                            "message",
                            line.message()))
                .toList());
  }

  static String status(Check.Line line) {
    if (line.failure() != null) {
      return "failed";
    }
    return line.warning() ? "warning" : "ok";
  }

  static List<Map<String, Object>> compaction(List<Compactor.Result> results) {
    return results.stream()
        .map(
            result ->
                object(
                    "table", result.table(),
                    "files_rewritten", result.filesRewritten(),
                    "files_added", result.filesAdded(),
                    "bytes_rewritten", result.bytesRewritten(),
                    "error", message(result.failure())))
        .toList();
  }

  static Map<String, Object> withExitCode(Map<String, Object> summary, ExitCode code) {
    Map<String, Object> whole = new LinkedHashMap<>(summary);
    whole.put("exit_code", code.number());
    return whole;
  }

  /** For a command that stopped before it had a result. */
  static Map<String, Object> failure(Failure failure) {
    return object("error", failure.getMessage(), "streams", List.of());
  }

  private static List<Map<String, Object>> held(SortedMap<String, Fault> held) {
    return held.entrySet().stream()
        .map(
            file ->
                object(
                    "file",
                    file.getKey(),
                    "line",
                    file.getValue().line(),
                    "column",
                    file.getValue().column(),
                    "reason",
                    file.getValue().reason(),
                    "settings",
                    file.getValue().settings().stream().map(Setting::yaml).toList()))
        .toList();
  }

  private static @Nullable String message(@Nullable Failure failure) {
    return failure == null ? null : failure.getMessage();
  }

  /** An object of these names and values, in their order. A value may be null. */
  static Map<String, Object> object(@Nullable Object... namesAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return object;
  }
}
