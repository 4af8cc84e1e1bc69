package dev.firn.format;

import dev.firn.schema.infer.FileFindings;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Collects what inference finds in a file's columns. Archive entries that have the same headers are
 * merged, so that memory does not grow with their number. An entry with a type mismatch is kept
 * apart, so that its hold reason can name it.
 */
final class EntryFindings {
  private final Map<Object, FileFindings> byLayout = new LinkedHashMap<>();

  void add(FileFindings entry) {
    Object key = entry.firstMismatch().isPresent() ? new Object() : entry.layout();
    FileFindings alike = byLayout.putIfAbsent(key, entry);
    if (alike != null) {
      alike.addAll(entry);
    }
  }

  FileFindings all() {
    return new FileFindings(
        byLayout.values().stream().flatMap(findings -> findings.parts().stream()).toList());
  }
}
