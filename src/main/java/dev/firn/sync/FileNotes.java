package dev.firn.sync;

import dev.firn.job.Tally;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Notes about files. The same words for many files make one line. */
final class FileNotes {
  private final Map<String, Tally> files = new LinkedHashMap<>();

  void add(String note, String url) {
    files.computeIfAbsent(note, unused -> new Tally()).add(url);
  }

  List<String> lines() {
    return files.entrySet().stream()
        .map(note -> note.getValue().names() + ": " + note.getKey())
        .toList();
  }
}
