package dev.firn.job;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code json} settings.
 *
 * @param recordsPath the path to the records inside an enclosing object; null if there is no such
 *     object
 * @param flatten whether the members of nested objects become columns
 * @param envelope the name of the producer whose wrapping is removed from each record, or null
 * @param encodedAs how a column's decimals or timestamps are written in change events that have no
 *     schema, by the column's name
 * @param changesAfter the position in the source's log up to which change events are left out, or
 *     null
 * @param nestedAsStruct whether objects and arrays become structs and lists instead of JSON text
 * @param carry the fields around the records that are put on each row, each with its column
 */
public record JsonSettings(
    @Nullable String recordsPath,
    boolean flatten,
    @Nullable String envelope,
    Map<String, Encoding> encodedAs,
    @Nullable String changesAfter,
    boolean nestedAsStruct,
    Map<String, String> carry)
    implements Serializable {
  /** The column for a record's key, if {@link #recordsPath} ends in a wildcard. */
  public static final String KEY_COLUMN = "_key";

  /** How a timestamp or a decimal is written. */
  public enum Encoding {
    SECONDS,
    MILLIS,
    MICROS,
    NANOS,
    BASE64,
    STRING;

    public boolean isForDecimals() {
      return this == BASE64 || this == STRING;
    }
  }
}
