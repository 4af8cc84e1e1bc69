package dev.firn.sync.infer;

import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.read.BatchReader;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.FileFindings;
import dev.firn.schema.infer.SchemaPlanner;
import dev.firn.source.spi.SourceFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Guesses a new table's columns from the first rows of a few files. */
public final class SampleInference {
  private static final int ROWS_PER_FILE = 2000;
  private static final int FEWEST_FILES = 2;
  private static final int MOST_FILES = 4;

  /** A batch gets one more sampled file for each multiple of this size. */
  private static final long BYTES_PER_SAMPLE = 64L << 20;

  private SampleInference() {}

  /**
   * Returns the plan for the sampled rows. Returns empty if there are none, or if a sampled file
   * shows that a write could not confirm the guess.
   */
  public static Optional<SchemaPlanner> run(
      BatchReader reader,
      List<SourceFile> files,
      ReadSettings settings,
      TargetSchema withoutTable) {
    List<FileFindings> found = new ArrayList<>();
    for (SourceFile file : choose(files)) {
      Optional<FileReport.Read> read = reader.sample(file, settings, withoutTable, ROWS_PER_FILE);
      if (read.isEmpty() || read.get().findings().firstMismatch().isPresent()) {
        return Optional.empty();
      }
      found.add(read.get().findings());
    }
    SchemaPlanner draft = new SchemaPlanner(withoutTable);
    found.forEach(file -> file.parts().forEach(draft::learnHeaders));
    found.forEach(file -> file.parts().forEach(part -> draft.add(part, "")));
    return Optional.of(draft).filter(plan -> !plan.changes().isEmpty());
  }

  /**
   * Chooses the first file, which decides the order of the columns, the last, which tends to have
   * the newest columns, and files evenly between them.
   */
  private static List<SourceFile> choose(List<SourceFile> all) {
    List<SourceFile> files = all.stream().filter(file -> file.size() > 0).toList();
    long bytes = files.stream().mapToLong(SourceFile::size).sum();
    int count = (int) Math.min(MOST_FILES, FEWEST_FILES + bytes / BYTES_PER_SAMPLE);
    return files.size() <= count
        ? files
        : IntStream.range(0, count)
            .mapToObj(i -> files.get(i * (files.size() - 1) / (count - 1)))
            .toList();
  }
}
