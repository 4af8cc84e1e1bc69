package dev.firn.sync.state;

import dev.firn.cursor.Entry;
import dev.firn.format.FileReport;
import dev.firn.schema.rules.FailedChecks;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.report.RewriteAdvice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What a batch adds to the cursor and the summary if its commit succeeds.
 *
 * @param entries a cursor entry for each file that has rows, or whose earlier rows are removed
 * @param notes pairs of a note and the URL of the file that it is about
 * @param failedChecks the failed checks of those files that have any
 */
public record BatchResult(
    List<Entry.Loaded> entries,
    List<Map.Entry<String, String>> notes,
    Map<SourceFile, FailedChecks> failedChecks) {
  public static BatchResult of(
      List<SourceFile> files,
      List<FileReport> reports,
      Instant batch,
      RowReplacements replacements,
      Predicate<String> appendedBefore) {
    BatchResult result =
        new BatchResult(new ArrayList<>(), new ArrayList<>(), new LinkedHashMap<>());
    for (int i = 0; i < files.size(); i++) {
      String url = files.get(i).url();
      if (reports.get(i) instanceof FileReport.Read read
          && (read.rows() > 0 || replacements.needsCommit(url))) {
        result.entries.add(new Entry.Loaded(files.get(i), read.rows(), batch));
        read.notes().forEach(note -> result.note(note, url));
        if (!read.failedChecks().isEmpty()) {
          result.failedChecks.put(files.get(i), read.failedChecks());
        }
        if (replacements.replaces(url)) {
          result.note(
              read.rows() > 0
                  ? "loaded again, replacing the earlier rows"
                  : "now has no rows, so the earlier rows were removed",
              url);
        } else if (replacements.supersedes(url)) {
          result.note("replaced the rows of an earlier delivery", url);
        } else if (appendedBefore.test(url)) {
          result.note(
              "changed since an earlier load and appended again, so " + RewriteAdvice.ADVICE, url);
        }
      }
    }
    return result;
  }

  private void note(String note, String url) {
    notes.add(Map.entry(note, url));
  }
}
