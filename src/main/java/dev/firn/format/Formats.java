package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.schema.Fault;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Finds a file's format: from the stream's settings, else its name, else its content. */
final class Formats {
  /** In the order in which they are asked to recognise content. */
  private static final List<Format> ALL =
      List.of(new ParquetFormat(), new JsonFormat(), new XmlFormat(), new CsvFormat());

  private static final Set<String> UNSUPPORTED =
      Set.of(
          "avro",
          "orc",
          "xlsx",
          "xls",
          "ods",
          "tar",
          "tgz",
          "br",
          "deflate",
          "raw_deflate",
          "snappy",
          "lzo");

  private Formats() {}

  static Format of(Content content) throws IOException {
    ReadSettings.FileFormat given = content.settings().format();
    String extension = extension(content.name());
    for (Format format : ALL) {
      if (given != null ? format.id() == given : format.extensions().contains(extension)) {
        return format;
      }
    }
    if (UNSUPPORTED.contains(extension)) {
      throw BadFile.unsupported("a ." + extension + " file");
    }
    for (Format format : ALL) {
      if (format.recognises(content)) {
        return format;
      }
    }
    throw new BadFile(
        Fault.of(
            "Neither the name nor the content tells this file's format. Set format to csv, json, xml or parquet, or exclude the file."));
  }

  static String extension(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|gzip)$", "");
    return plain.lastIndexOf('.') < 0 ? "" : plain.substring(plain.lastIndexOf('.') + 1);
  }
}
