package dev.firn.source;

import dev.firn.job.Failure;
import dev.firn.job.Job;
import dev.firn.job.StreamSettings;
import dev.firn.job.Tally;
import dev.firn.job.Words;
import dev.firn.schema.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The streams that a run works on.
 *
 * @param warnings what a person should know about the source's layout
 */
public record Streams(List<FileStream> all, List<String> warnings) {
  public static final String CURSOR_TABLE = "firn_files";

  /** Finds the source's top folders. Throws if there are files but none is in a stream. */
  public static Streams find(Job job, Source source) {
    Set<String> folders = new TreeSet<>();
    Tally loose = new Tally();
    source.listTop(
        folder -> {
          if (folder.isEmpty()) {
            loose.add(source.url() + "/...");
          } else if (!NotData.isFolder(folder)) {
            folders.add(folder);
          }
        },
        file -> {
          if (!NotData.isFile(source.relativePath(file), file.size())) {
            loose.add(source.relativePath(file));
          }
        });
    if (folders.isEmpty() && !loose.isEmpty()) {
      throw Failure.needsPerson("Found no stream. " + explainLoose(source, loose));
    }
    List<FileStream> streams = choose(job, folders);
    return new Streams(streams, warnings(job, source, folders, loose, streams));
  }

  private static List<FileStream> choose(Job job, Set<String> folders) {
    for (String name : job.selected()) {
      if (!folders.contains(name) && !job.streams().containsKey(name)) {
        throw Failure.needsPerson(
            "--stream %s: the source has no such folder.%s"
                .formatted(name, suggestion(name, folders)));
      }
      if (!job.settingsOf(name).enabled()) {
        throw Failure.needsPerson(
            "--stream %s: the job has turned it off. Set streams.%s.enabled: true."
                .formatted(name, name));
      }
    }
    List<FileStream> streams = new ArrayList<>();
    Map<String, String> namedAfter = new HashMap<>();
    Set<String> givenTables =
        job.streams().values().stream()
            .map(StreamSettings::table)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    for (String folder : folders) {
      StreamSettings settings = job.settingsOf(folder);
      if (!settings.enabled()) {
        continue;
      }
      String table = tableName(folder, settings);
      String rival = settings.table() == null ? namedAfter.putIfAbsent(table, folder) : null;
      if (rival != null) {
        throw Failure.needsPerson(
            "The folders %s and %s would both load into the table %s. Set streams.%s.table to another name, or to this one if they belong together."
                .formatted(rival, folder, table, folder));
      }
      if (job.selected().isEmpty() || job.selected().contains(folder)) {
        streams.add(
            new FileStream(
                folder, table, settings.table() != null || givenTables.contains(table), settings));
      }
    }
    return streams;
  }

  private static String tableName(String folder, StreamSettings settings) {
    String table = settings.table() != null ? settings.table() : Names.clean(folder);
    if (table.isEmpty() || table.equalsIgnoreCase(CURSOR_TABLE)) {
      throw Failure.needsPerson(
          "The folder %s needs another table name: %s. Set streams.%s.table, or turn the stream off with enabled: false."
              .formatted(
                  folder,
                  table.isEmpty()
                      ? "its own has no letter or digit"
                      : "firn keeps its cursor in " + CURSOR_TABLE,
                  folder));
    }
    return table;
  }

  private static List<String> warnings(
      Job job, Source source, Set<String> folders, Tally loose, List<FileStream> streams) {
    List<String> warnings = new ArrayList<>();
    if (folders.isEmpty()) {
      warnings.add(
          "Found no stream: there are no files under %s. Check the prefix, and upload each table's files into a folder of its own, such as %sorders/."
              .formatted(source.url(), source.url()));
      return warnings;
    }
    if (!loose.isEmpty()) {
      warnings.add(explainLoose(source, loose));
    }
    job.streams().keySet().stream()
        .filter(name -> !folders.contains(name) && job.settingsOf(name).enabled())
        .forEach(
            name ->
                warnings.add(
                    "The job has settings for the stream %s, but the source has no such folder.%s"
                        .formatted(name, suggestion(name, folders))));
    if (streams.isEmpty() && job.selected().isEmpty()) {
      warnings.add("Every stream is turned off. Set enabled: true for those to load.");
    }
    return warnings;
  }

  private static String explainLoose(Source source, Tally loose) {
    return ("A stream is a folder, so what lies directly under %s is in none and is not loaded: %s. Move each "
            + "table's files into a folder of its own, such as %sorders/, or point source.url one level up.")
        .formatted(source.url(), loose.names(), source.url());
  }

  private static String suggestion(String name, Set<String> folders) {
    return Words.nearest(name, folders).map(" The nearest is %s."::formatted).orElse("");
  }
}
