package dev.firn.write.parquet;

import dev.firn.vector.ValueVector;
import org.apache.parquet.column.statistics.Statistics;

/**
 * Collects the values of one column chunk that are not null, and encodes them a page at a time.
 *
 * <p>Only the encodings PLAIN and PLAIN_DICTIONARY are used, because every reader supports them. As
 * in parquet-java, a chunk starts with a dictionary, and gives it up if it does not make the first
 * page smaller or once it outgrows its limit.
 */
sealed interface ValueEncoder permits LongEncoder, BinaryEncoder, WideDecimalEncoder {
  /** A chunk's dictionary in the PLAIN encoding. */
  record Dictionary(ByteSink content, int entries) {}

  /** Adds the values of the first {@code count} of these rows. */
  void add(ValueVector vector, int[] rows, int count);

  /** Returns the size that the current page's values would have in the PLAIN encoding. */
  long pageBytes();

  /** Returns how much memory the encoder's buffers take. */
  long memory();

  /**
   * Appends the page's values to {@code page}, adds their bounds to both kinds of statistics, and
   * starts the next page. Returns whether the values were encoded with the dictionary.
   */
  boolean endPage(ByteSink page, Statistics<?> statistics, ColumnMetrics metrics);

  /** Returns the dictionary that the ended pages use. */
  Dictionary dictionary(ByteSink buffer);
}
