package dev.firn.read;

import dev.firn.format.FileReport;
import dev.firn.schema.ColumnSurvey;
import dev.firn.schema.Header;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Lets a task's files that have the same headers share one survey, so that what reaches the driver
 * grows with the number of layouts and not with files times columns.
 */
final class SurveyPool {
  private final Map<List<Map.Entry<Header, String>>, List<ColumnSurvey>> byLayout = new HashMap<>();

  FileReport share(FileReport report) {
    // A file with a misfit may be held, and then must leave no mark on the others.
    if (!(report instanceof FileReport.Read read) || read.misfit().isPresent()) {
      return report;
    }
    var layout =
        read.columns().stream().map(column -> Map.entry(column.header(), column.name())).toList();
    List<ColumnSurvey> shared = byLayout.putIfAbsent(layout, read.columns());
    if (shared == null) {
      return read;
    }
    for (int i = 0; i < shared.size(); i++) {
      shared.get(i).profile().addAll(read.columns().get(i).profile());
    }
    return read.withColumns(shared);
  }
}
