package dev.firn.dataframe;

import static java.util.Objects.requireNonNull;

import dev.firn.diagnostics.Failure;
import dev.firn.job.Job;
import dev.firn.job.SourceSettings;
import dev.firn.read.InferredTable;
import dev.firn.read.task.GivenSession;
import dev.firn.source.FileStream;
import dev.firn.source.Sources;
import dev.firn.source.hadoop.HadoopFailures;
import dev.firn.source.hadoop.HadoopSettings;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.NaturalOrder;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The data files under the paths of a read, chosen as a sync chooses a stream's files.
 *
 * @param root the deepest folder that has all the paths; its {@code key=value} subfolders become
 *     columns
 * @param stream the whole of {@code root} as a stream
 */
record PathListing(SourceSettings root, FileStream stream, List<SourceFile> files) {
  private static final String LOCAL = "file://";

  static PathListing of(List<String> paths, Job job, GivenSession spark) {
    Configuration hadoop = spark.hadoopSettings();
    Map<String, String> properties = HadoopSettings.beyondDefaults(hadoop);
    List<String> urls = paths.stream().map(path -> urlOf(path, hadoop)).toList();
    Map<String, SourceFile> files = new HashMap<>();
    List<String> folders = new ArrayList<>();
    // Opening a source is slow, so the files of one folder share one.
    Map<String, Source> parents = new HashMap<>();
    try {
      for (String url : urls) {
        Wildcards wildcards = Wildcards.in(url).orElse(null);
        if (wildcards != null) {
          Source source = parents.computeIfAbsent(wildcards.folder(), key -> open(key, properties));
          if (!wildcards.isLiteralIn(source)) {
            folders.add(wildcards.folder());
            select(source, job, wildcards).forEach(each -> files.put(each.url(), each));
            continue;
          }
        }
        String parent = url.substring(0, url.lastIndexOf('/') + 1);
        Optional<SourceFile> file =
            url.equals(parent)
                ? Optional.empty()
                : parents.computeIfAbsent(parent, key -> open(key, properties)).find(url);
        String folder = file.isPresent() || url.equals(parent) ? parent : url + "/";
        folders.add(folder);
        List<SourceFile> found;
        if (file.isPresent()) {
          found = select(requireNonNull(parents.get(parent)), job, file);
        } else {
          try (Source source = open(folder, properties)) {
            found = select(source, job, file);
          }
        }
        found.forEach(each -> files.put(each.url(), each));
      }
    } finally {
      parents.values().forEach(Source::close);
    }
    return new PathListing(
        settings(commonFolder(folders), properties),
        FileStream.ofWholeSource(job),
        files.values().stream()
            .sorted(Comparator.comparing(SourceFile::url, NaturalOrder.OF_NAMES))
            .toList());
  }

  /** Returns the data files of a whole source, or just {@code only} if it is present. */
  private static List<SourceFile> select(Source source, Job job, Optional<SourceFile> only) {
    FileStream stream = FileStream.ofWholeSource(job);
    List<SourceFile> files = new ArrayList<>();
    FileStream.Listing listing =
        only.isPresent()
            ? stream.select(source, List.of(only.get()), files::add)
            : stream.list(source, files::add);
    if (only.isPresent() && !listing.ignored().isEmpty()) {
      throw Failure.userError(
          "%s is not data, to judge by its name. To read it all the same, match it with the option treat_as_data."
              .formatted(only.get().url()));
    }
    if (listing.inScope() + listing.excluded() == 0 && listing.ignored().isEmpty()) {
      throw nothingAt(source.url());
    }
    return requireReadable(files, listing);
  }

  private static List<SourceFile> select(Source source, Job job, Wildcards wildcards) {
    List<SourceFile> all = new ArrayList<>();
    FileStream.Listing listing = FileStream.ofWholeSource(job).list(source, all::add);
    List<SourceFile> files = wildcards.filter(source, all);
    if (files.isEmpty()) {
      throw Failure.userError(
          "No data file matches %s%s. Check the path, and options such as pattern."
              .formatted(wildcards.folder(), wildcards.rest()));
    }
    return requireReadable(files, listing);
  }

  private static List<SourceFile> requireReadable(
      List<SourceFile> files, FileStream.Listing listing) {
    files.forEach(listing.withheld()::withholdIfNeeded);
    InferredTable.requireNoneHeld(listing.withheld().held());
    return files;
  }

  private static Failure nothingAt(String folder) {
    return Failure.userError(
        "There is no file at or under %s. Check the path.".formatted(StringUtils.chop(folder)));
  }

  /** Returns a path's URL as a source writes it: in full, and not percent-encoded. */
  private static String urlOf(String given, Configuration hadoop) {
    Path path = new Path(given);
    if (StringUtils.contains(path.toUri().getUserInfo(), ':')) {
      throw Failure.userError(
          "A path has a password in it, which would be shown in errors and in _source_file. Give the credentials in the session's Hadoop settings.");
    }
    try {
      Path full =
          path.toUri().getScheme() == null ? FileSystem.get(hadoop).makeQualified(path) : path;
      return "%s://%s%s"
          .formatted(
              full.toUri().getScheme(),
              StringUtils.defaultString(full.toUri().getAuthority()),
              StringUtils.defaultIfEmpty(full.toUri().getPath(), "/"));
    } catch (IOException e) {
      throw HadoopFailures.of("find " + given, e);
    }
  }

  private static String commonFolder(List<String> folders) {
    String shared = StringUtils.getCommonPrefix(folders.toArray(String[]::new));
    if (!shared.matches("(?s)[^/]*//[^/]*/.*")) {
      throw Failure.userError(
          "The paths are in different buckets or file systems. Read each by itself, and join the results with unionByName.");
    }
    return shared.substring(0, shared.lastIndexOf('/') + 1);
  }

  private static Source open(String folder, Map<String, String> properties) {
    SourceSettings settings = settings(folder, properties);
    if (settings instanceof SourceSettings.Folder local && !new File(local.path()).isDirectory()) {
      throw nothingAt(folder);
    }
    return Sources.open(settings);
  }

  private static SourceSettings settings(String folder, Map<String, String> properties) {
    return folder.startsWith(LOCAL + "/")
        ? new SourceSettings.Folder(new File(folder.substring(LOCAL.length())).getPath())
        : new SourceSettings.Hadoop(folder, properties, null);
  }
}
