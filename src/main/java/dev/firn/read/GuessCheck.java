package dev.firn.read;

import dev.firn.format.FileReport;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.SourceFile;
import java.util.HashMap;
import java.util.Map;

/**
 * Asks a write to a table of guessed columns to infer the files' types as well, and receives the
 * result. The write stops at the first value that does not fit, so some files may get no report.
 *
 * @param withoutTable the schema that an inference pass would read the files against
 * @param inferred the reports that such a pass would make, which are added when the tasks have
 *     ended
 */
public record GuessCheck(TargetSchema withoutTable, Map<SourceFile, FileReport> inferred) {
  public GuessCheck(TargetSchema withoutTable) {
    this(withoutTable, new HashMap<>());
  }
}
