package dev.firn.dataframe;

import dev.firn.diagnostics.Failure;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobPattern;

/**
 * A path that has Hadoop's wildcards. It filters the listing of a folder, and is not expanded into
 * paths, so that markers, hidden folders and table folders are recognised as they are in a sync.
 *
 * @param folder the URL of the folder in which the first wildcard lies
 * @param rest the path below that folder
 */
record Wildcards(String folder, String rest) {
  /** Returns empty if the URL's path has none of the characters that Spark takes for wildcards. */
  static Optional<Wildcards> in(String url) {
    int path = StringUtils.ordinalIndexOf(url, "/", 3);
    int first = StringUtils.indexOfAny(url.substring(path), "*?[{\\");
    if (first < 0) {
      return Optional.empty();
    }
    int end = url.lastIndexOf('/', path + first) + 1;
    return Optional.of(new Wildcards(url.substring(0, end), url.substring(end)));
  }

  /** Returns whether a file or a folder has this very path, as r[1].csv may. */
  boolean isLiteralIn(Source source) {
    return source.find(folder + rest).isPresent() || source.anyUnder(rest, file -> true);
  }

  /** Returns the files that match, or that lie below a folder that matches. */
  List<SourceFile> filter(Source source, List<SourceFile> files) {
    List<List<GlobPattern>> alternatives = parse();
    return files.stream()
        .filter(
            file -> {
              String[] names = StringUtils.split(source.relativePath(file), '/');
              return alternatives.stream().anyMatch(levels -> matches(levels, names, file));
            })
        .toList();
  }

  private static boolean matches(List<GlobPattern> levels, String[] names, SourceFile file) {
    // A folder that could not be listed may have matching files further down.
    return (names.length >= levels.size() || file.isUnlistedFolder())
        && IntStream.range(0, Math.min(names.length, levels.size()))
            .allMatch(level -> levels.get(level).matches(names[level]));
  }

  /** Returns a pattern for each level of each alternative. Braces may contain slashes. */
  private List<List<GlobPattern>> parse() {
    try {
      return GlobExpander.expand(rest).stream()
          .map(path -> Stream.of(StringUtils.split(path, '/')).map(GlobPattern::new).toList())
          .toList();
    } catch (IOException | RuntimeException e) {
      throw Failure.userError(
          "There is no file at or under %s%s, and its wildcards are not valid (%s). Check the path."
              .formatted(folder, rest, Failure.rootMessage(e)),
          e);
    }
  }
}
