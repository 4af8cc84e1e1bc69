package dev.firn.cli;

import dev.firn.inspect.Check;
import dev.firn.inspect.Discovery;
import dev.firn.job.Words;
import dev.firn.maintain.Compactor;
import dev.firn.schema.Fault;
import dev.firn.sync.StreamSummary;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;

/** Results as people read them. */
final class TextViews {

  private final Console console;

  TextViews(Console console) {
    this.console = console;
  }

  void sync(String namespace, boolean dryRun, Duration took, List<StreamSummary> streams) {
    if (!streams.isEmpty()) {
      Grid grid =
          new Grid().text("stream", "table").numbers("files", "loaded", "held", "rows", "size");
      streams.forEach(
          each ->
              grid.row(
                  each.stream(),
                  each.table(),
                  each.filesListed(),
                  each.filesLoaded(),
                  each.held().size(),
                  each.rows(),
                  Words.size(each.bytes())));
      grid.print(console);
    }
    for (StreamSummary stream : streams) {
      if (!stream.notes().isEmpty() || !stream.held().isEmpty()) {
        console.print("");
        console.print(stream.stream());
        details(stream.stream(), stream.notes(), stream.held(), dryRun ? "would be held" : "held");
      }
    }
    console.print("");
    console.print(conclusion(namespace, dryRun, took, streams));
  }

  private static String conclusion(
      String namespace, boolean dryRun, Duration took, List<StreamSummary> streams) {
    long files = streams.stream().mapToLong(StreamSummary::filesLoaded).sum();
    long rows = streams.stream().mapToLong(StreamSummary::rows).sum();
    long held = streams.stream().mapToLong(stream -> stream.held().size()).sum();
    long failed = streams.stream().filter(stream -> stream.failure() != null).count();
    String loaded = dryRun ? "A sync would load " : "Loaded ";
    String nothing = held + failed == 0 ? "Nothing new for " : loaded + "nothing into ";
    String what =
        files == 0
            ? nothing
            : loaded
                + "%s from %s into "
                    .formatted(Words.count(rows, "row"), Words.count(files, "file"));
    return String.format(Locale.ROOT, "%s%s (%.1f s).", what, namespace, took.toMillis() / 1000.0)
        + (held == 0
            ? ""
            : " %s held: each loads once it or its settings are mended."
                .formatted(Words.count(held, "file")))
        + (failed == 0 ? "" : " %s failed.".formatted(Words.count(failed, "stream")))
        + (dryRun ? " This was a dry run: nothing has changed." : "");
  }

  void discover(List<Discovery> streams) {
    for (Discovery stream : streams) {
      String formats =
          stream.formats().isEmpty() ? "" : " (" + String.join(", ", stream.formats()) + ")";
      console.print(
          "%s -> table %s: %s%s, %s, %s"
              .formatted(
                  stream.stream(),
                  stream.table(),
                  Words.count(stream.files(), "file"),
                  formats,
                  Words.size(stream.bytes()),
                  Words.count(stream.rows(), "row")));
      if (!stream.columns().isEmpty()) {
        Grid grid = new Grid().text("column", "type");
        stream.columns().forEach(grid::row);
        grid.print(console);
      }
      details(stream.stream(), stream.notes(), stream.held(), "would be held");
      console.print("");
    }
  }

  private void details(
      String stream, List<String> notes, SortedMap<String, Fault> held, String verdict) {
    notes.forEach(note -> console.print("  note: " + note));
    new HeldView(console, stream, verdict).print(held);
  }

  void check(Check.Line line) {
    String text = "%-7s %s: %s".formatted(JsonViews.status(line), line.subject(), line.message());
    text.replace("\n", "\n        ").lines().forEach(console::print);
  }

  void compaction(List<Compactor.Result> results) {
    for (Compactor.Result result : results) {
      if (result.failure() == null) {
        console.print(
            result.filesRewritten() == 0
                ? result.table() + ": nothing to compact"
                : "%s: compacted %s (%s) into %s"
                    .formatted(
                        result.table(),
                        Words.count(result.filesRewritten(), "data file"),
                        Words.size(result.bytesRewritten()),
                        Words.number(result.filesAdded())));
      }
    }
  }
}
