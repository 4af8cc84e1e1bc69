package dev.firn.verify;

import dev.firn.read.BatchReader;
import dev.firn.source.spi.SourceFile;
import java.time.Instant;

/**
 * One load of a file that can be read again.
 *
 * @param file the file in the source, whose URL is not the load's if the file was moved
 * @param reading how the file was read; loads that were read alike share one instance
 */
record Load(Key key, SourceFile file, Reading reading) {
  /** What the rows of one load have in their metadata columns. */
  record Key(String url, String version, Instant batch) {}

  /**
   * Returns a sentence that names a harmless possible cause of a difference, or an empty string.
   */
  String otherCause() {
    if (!reading.isRecorded()) {
      return ". The settings of its load were not recorded, so today's were used";
    }
    return file.url().equals(key.url())
        ? ""
        : ". The file has since been moved, which changes what is computed from its URL";
  }

  /** Returns whether each row would get the position that it has in {@code _olake_id} again. */
  boolean hasPositions() {
    // Under other settings, a file that is now read whole may have been read in slices.
    return reading.isRecorded()
        && reading.changedSettings().isEmpty()
        && BatchReader.hasStableRowIds(file, reading.settings(false));
  }
}
