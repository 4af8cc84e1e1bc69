package dev.firn.write.spark;

import java.io.Serializable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.TypeUtil;

/**
 * The sizes of a task's buffers for reading and writing data files. With a gigabyte per task and
 * few columns they equal Iceberg's defaults; they shrink with less memory or more columns.
 *
 * @param columns the number of columns in the table, including nested ones
 */
public record BufferSizes(long taskMemory, int columns) implements Serializable {
  /**
   * A task's memory is divided into this many shares, and each kind of buffer gets one share. The
   * reader and Spark need the rest.
   */
  private static final int SHARES = 8;

  /**
   * In memory, a Parquet dictionary of short values takes about this many times its encoded size,
   * because it is a hash map.
   */
  private static final int DICTIONARY_OVERHEAD = 8;

  private static final int SMALLEST_DICTIONARY = 1 << 10;

  private static final int SMALLEST_PAGE = 32 << 10;
  private static final int MOST_OPEN_FILES = 128;

  /** A generous estimate of the size of one value in a column vector. */
  private static final int VALUE_BYTES = 256;

  public static BufferSizes of(long taskMemory, Schema schema) {
    return new BufferSizes(taskMemory, TypeUtil.getProjectedIds(schema).size());
  }

  /**
   * Returns the size of a row group. Unfinished pages count towards the row group, so this size
   * limits their memory too.
   */
  public long rowGroupBytes() {
    return Math.min(share(), TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
  }

  public int dictionaryBytes() {
    return perColumn(
        DICTIONARY_OVERHEAD, SMALLEST_DICTIONARY, TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT);
  }

  /** Returns how many rows of a data file are read into column vectors at a time. */
  int batchRows() {
    return perColumn(VALUE_BYTES, 1, TableProperties.PARQUET_BATCH_SIZE_DEFAULT);
  }

  /**
   * Returns how many bytes all the data files that the page writer has open in one task may buffer.
   */
  public long openFileBytes() {
    return 2 * share();
  }

  /**
   * Returns how many data files the page writer can have open in one task without making tiny
   * pages.
   */
  public int openFiles() {
    return (int) Math.min(MOST_OPEN_FILES, openFileBytes() / SMALLEST_PAGE / columns);
  }

  private int perColumn(int cost, int least, int most) {
    return (int) Math.max(least, Math.min(most, share() / cost / columns));
  }

  private long share() {
    return taskMemory / SHARES;
  }
}
