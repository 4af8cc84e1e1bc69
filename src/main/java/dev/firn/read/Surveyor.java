package dev.firn.read;

import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.schema.Target;
import dev.firn.source.SourceFile;
import java.util.List;
import java.util.function.IntConsumer;

/** Reads files to their end only to report on them. */
public interface Surveyor {
  /** One report for each file. The progress is told, from any thread, how many have been read. */
  List<FileReport> survey(
      List<SourceFile> files, ReadSettings settings, Target target, IntConsumer progress);
}
