package dev.firn.job;

import dev.firn.diagnostics.Secret;
import dev.firn.schema.rules.ValueRules;
import java.io.Serializable;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide how a file is turned into rows. A null format, compression or encoding
 * is detected from each file.
 *
 * <p>A new component of this record must also be added to {@code CanonicalSettings}, whose text
 * firn uses to detect a change of settings. Otherwise held files are not read again when the user
 * changes the new setting.
 *
 * @param sheet the Excel sheet to read, by its name or by its number from 1; null for the first
 *     sheet
 * @param widths the width of each column of a fixed-width file, in the order of the columns
 * @param pathColumns whether {@code key=value} folders become columns
 * @param treatAsData matches the files and archive entries that are loaded even if their names
 *     would normally be ignored
 * @param entry which entries of an archive are read; null to read all entries
 * @param pathPattern the value of {@code source.stream_from}, whose named groups become columns;
 *     null if none does
 * @param decrypt null if the files are not encrypted
 * @param log null unless the files are access logs
 * @param changes null unless the files are the full load of a table and its changes
 * @param spark null unless a Spark data source parses the files, in which case {@code format} is
 *     null
 */
public record ReadSettings(
    @Nullable String format,
    @Nullable String compression,
    @Nullable String encoding,
    CsvSettings csv,
    JsonSettings json,
    Xml xml,
    @Nullable String sheet,
    Map<String, Integer> widths,
    boolean pathColumns,
    Limits limits,
    ValueRules values,
    @Nullable Pattern treatAsData,
    @Nullable EntryChoice entry,
    @Nullable PathPattern pathPattern,
    @Nullable DecryptSettings decrypt,
    @Nullable LogSettings log,
    @Nullable ChangeSettings changes,
    @Nullable Spark spark)
    implements Serializable {

  public ReadSettings withValues(ValueRules others) {
    return with(format, encoding, csv, others);
  }

  /** Returns a copy with other values for the settings that firn varies to try them out. */
  public ReadSettings with(
      @Nullable String otherFormat,
      @Nullable String otherEncoding,
      CsvSettings otherCsv,
      ValueRules otherValues) {
    return new ReadSettings(
        otherFormat,
        compression,
        otherEncoding,
        otherCsv,
        json,
        xml,
        sheet,
        widths,
        pathColumns,
        limits,
        otherValues,
        treatAsData,
        entry,
        pathPattern,
        decrypt,
        log,
        changes,
        spark);
  }

  /**
   * The settings of {@code reader: spark}. The keys of both maps ignore letter case.
   *
   * @param format the name of a Spark data source
   * @param secrets the options whose names suggest a password, a key or a token
   */
  public record Spark(String format, Map<String, String> options, Map<String, Secret> secrets)
      implements Serializable {
    public boolean isOn(String option) {
      return Boolean.parseBoolean(options.get(option));
    }
  }

  /**
   * The {@code xml} settings.
   *
   * @param rowTag the name of the element that contains one row; null to detect the element from
   *     each file
   * @param schema the text of each XSD by its location, with the job's XSD first and then those
   *     that it includes; empty if the job names no XSD
   * @param carry the fields around the rows that are put on each row, each with its column
   */
  public record Xml(@Nullable String rowTag, Map<String, String> schema, Map<String, String> carry)
      implements Serializable {}

  /**
   * Limits on a single file, so that no file can exhaust an executor's memory or time.
   *
   * @param expansion the largest allowed ratio of a file's decompressed size to its stored size
   */
  public record Limits(int recordSize, int columns, int nesting, int expansion)
      implements Serializable {
    public static final int DEFAULT_COLUMNS = 2000;
  }
}
