package dev.firn.format;

import dev.firn.feed.change.ChangeLayout;
import dev.firn.feed.envelope.Envelopes;
import dev.firn.format.csv.CsvFormat;
import dev.firn.format.excel.ExcelFormat;
import dev.firn.format.io.BadFileException;
import dev.firn.format.log.LogReader;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.ParsingOpener;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.job.ChangeSettings;
import dev.firn.job.LogSettings;
import dev.firn.job.ReadSettings;
import dev.firn.source.spi.FileOpener;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * The name of an entry's format, and the entry's records. The {@code log} and {@code changes}
 * settings each replace the reader of text, and adapt the fields of a format such as Parquet.
 */
record EntryFormat(String name, Format.Records records) {

  /**
   * Starts reading an entry that is not empty.
   *
   * @param fromFolders the values that the file's path gives to columns
   */
  static EntryFormat open(
      OpenFile file,
      RecordBuilder builder,
      FileOpener source,
      String path,
      Map<String, String> fromFolders)
      throws IOException {
    ReadSettings.Spark spark = file.settings().spark();
    if (spark != null) {
      return new EntryFormat(spark.format(), ((ParsingOpener) source).parse(file, builder));
    }
    LogSettings log = file.settings().log();
    ChangeSettings changes = file.settings().changes();
    if (log != null) {
      LogReader reader = new LogReader(log, builder, fromFolders);
      if (!isTyped(file)) {
        return new EntryFormat(LogReader.FORMAT, reader.openText(file));
      }
      file.adaptTypedFields(reader::typedFields);
    } else if (changes != null) {
      ChangeLayout layout = ChangeLayout.of(changes);
      if (!isTyped(file)) {
        requireCsv(file);
        return new EntryFormat(new CsvFormat().name(), layout.openCsv(file, builder, path));
      }
      file.adaptTypedFields(layout.typedFields(file, builder, path));
    }
    Envelopes.refuseUnknownFormat(file);
    Format found = Formats.detect(file);
    Envelopes.requireUnwrappable(file, found.name());
    return new EntryFormat(found.name(), found.open(file, builder));
  }

  private static Optional<Format> named(OpenFile file) {
    String given = file.settings().format();
    Optional<Format> named = Formats.bySettingOrExtension(given, file.extension());
    return given != null ? named : Formats.bySignature(file).or(() -> named);
  }

  private static boolean isTyped(OpenFile file) {
    return named(file)
        .filter(format -> format.isBinary() && !(format instanceof ExcelFormat))
        .isPresent();
  }

  private static void requireCsv(OpenFile file) {
    if (named(file).filter(format -> !(format instanceof CsvFormat)).isPresent()) {
      throw BadFileException.of(
          "A stream with the changes setting reads only CSV, Parquet, ORC and Avro. Exclude this file.");
    }
  }
}
