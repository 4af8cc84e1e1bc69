package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.util.List;

/** What reading a file up to its first row shows. */
public enum RowProbe {
  HAS_ROWS,
  EMPTY,
  /** The file is bad, or has changed since it was listed. */
  UNREADABLE;

  /** Reads the start of a file. A failure of the storage is thrown. */
  public static RowProbe of(FileOpener source, SourceFile file, ReadSettings settings) {
    if (settings.spark() != null) {
      // Only a Spark job could tell more.
      return file.size() > 0 ? HAS_ROWS : EMPTY;
    }
    TargetSchema noColumns = new TargetSchema(List.of(), HeaderMapping.NONE, settings.values());
    try (FileRowReader reader = new FileRowReader(source, file.asListed(), settings, noColumns)) {
      if (reader.trialRead(1) instanceof FileReport.Read read) {
        return read.rows() > 0 ? HAS_ROWS : EMPTY;
      }
      return UNREADABLE;
    }
  }
}
