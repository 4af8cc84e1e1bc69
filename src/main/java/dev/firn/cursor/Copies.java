package dev.firn.cursor;

import dev.firn.source.FileStream;
import dev.firn.source.Source;
import dev.firn.source.SourceFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** Finds the pending files that are loaded ones after a move, a copy or a new upload. */
public final class Copies {
  private Copies() {}

  /** Those that have the path within their stream, and the size, of a loaded file, with its URL. */
  public static Map<SourceFile, String> among(
      List<SourceFile> pending, Source source, FileStream stream, CursorIndex index) {
    Map<SourceFile, String> copies = new LinkedHashMap<>();
    pending.stream()
        .filter(file -> index.mayHaveSize(file.url(), file.size()))
        .forEach(file -> copies.put(file, file.url()));
    if (index.isInDoubt(stream.name())
        || index.loadedUrls().noneMatch(url -> stream.holds(source, url))) {
      // Another folder of this source that feeds the table may well have such a name and size.
      BiPredicate<String, SourceFile> alike =
          (url, file) ->
              (!stream.aloneInTable() && url.startsWith(source.url()))
                  ? index.files().of(url).isNewest(file.version())
                  : index.mayHaveSize(url, file.size());
      formerFolder(pending, source, stream, index, alike)
          .ifPresent(
              folder ->
                  folder
                      .getValue()
                      .forEach(
                          file ->
                              copies.putIfAbsent(
                                  file,
                                  folder.getKey() + stream.pathWithin(source, file).substring(1))));
    }
    return copies;
  }

  /**
   * The folder from which most of the pending files were loaded, with the same name and version.
   */
  public static Optional<String> originOfMost(
      List<SourceFile> pending, Source source, FileStream stream, CursorIndex index) {
    return formerFolder(
            pending,
            source,
            stream,
            index,
            (url, file) -> index.files().of(url).isNewest(file.version()))
        .filter(folder -> 2 * folder.getValue().size() > pending.size())
        .map(Map.Entry::getKey);
  }

  /** A short path can match at several depths, so this is the one folder that matches most. */
  private static Optional<Map.Entry<String, List<SourceFile>>> formerFolder(
      List<SourceFile> pending,
      Source source,
      FileStream stream,
      CursorIndex index,
      BiPredicate<String, SourceFile> alike) {
    Map<String, SourceFile> byPath = new HashMap<>();
    pending.forEach(file -> byPath.put(stream.pathWithin(source, file), file));
    Map<String, List<SourceFile>> byFolder = new TreeMap<>();
    index
        .loadedUrls()
        .filter(url -> !stream.holds(source, url))
        .forEach(
            url -> {
              for (int slash = url.indexOf('/'); slash >= 0; slash = url.indexOf('/', slash + 1)) {
                SourceFile file = byPath.get(url.substring(slash));
                if (file != null && alike.test(url, file)) {
                  byFolder
                      .computeIfAbsent(url.substring(0, slash + 1), unused -> new ArrayList<>())
                      .add(file);
                }
              }
            });
    return byFolder.entrySet().stream()
        .max(Comparator.comparingInt(folder -> folder.getValue().size()));
  }
}
