package dev.firn.write;

/** The writer that made a batch's data files. */
public enum DataFileWriter {
  /** firn's page writer. */
  FIRN,

  /** Iceberg's own writer for Spark. */
  ICEBERG
}
