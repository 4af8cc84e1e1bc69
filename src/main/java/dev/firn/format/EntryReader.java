package dev.firn.format;

import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.schema.infer.FileFindings;
import dev.firn.source.spi.FileOpener;
import dev.firn.source.spi.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Detects the format of one entry and reads its records into a {@link RecordBuilder}, adding the
 * values of any Hive partition folders, and of the groups of {@code stream_from}, in its path. An
 * entry is a file inside an archive, or the whole file if the file is not an archive.
 */
public final class EntryReader implements Closeable {
  private final OpenFile openFile;
  private final RecordBuilder builder;
  private final Map<String, String> fromFolders = new LinkedHashMap<>();
  private final @Nullable String format;
  private final Format.Records records;

  public EntryReader(OpenFile openFile, RecordBuilder builder, FileOpener source, SourceFile file)
      throws IOException {
    String path = source.relativePath(file);
    this.openFile = openFile;
    this.builder = builder;
    if (openFile.settings().pathColumns()) {
      fromFolders.putAll(HivePartitionColumns.of(path));
      fromFolders.putAll(HivePartitionColumns.of(Objects.toString(openFile.entry(), "")));
      Optional.ofNullable(openFile.settings().pathPattern())
          .flatMap(pattern -> pattern.search(path))
          .ifPresent(fromFolders::putAll);
    }
    EntryFormat found =
        openFile.head().isEmpty()
            ? null
            : EntryFormat.open(openFile, builder, source, path, fromFolders);
    if (found == null) {
      Formats.checkEmpty(openFile.name(), openFile.settings());
    }
    this.format = found == null ? null : found.name();
    this.records = found == null ? () -> false : found.records();
  }

  /** Puts the next record's values into the builder. Returns false at the end of the entry. */
  public boolean next() throws IOException {
    if (!records.next()) {
      return false;
    }
    if (!fromFolders.isEmpty()) {
      fromFolders.forEach(builder::putFromFolder);
    }
    return true;
  }

  /** Returns whether the entry's format declares each column's type, as Parquet does. */
  boolean isTyped() {
    return format != null
        && Formats.bySettingOrExtension(format, "").filter(Format::isBinary).isPresent();
  }

  /** Puts a record into the builder that has only the values of the entry's folders. */
  void addBlankRecord() {
    builder.startRecord(1);
    fromFolders.forEach(builder::putFromFolder);
  }

  /** Returns whether the entry starts with a header line, which is not one of its records. */
  boolean skippedHeader() {
    return records.skippedHeader();
  }

  RecordBuilder builder() {
    return builder;
  }

  /** Returns the entry's path inside its archive, or null if the file is not an archive. */
  @Nullable String name() {
    return openFile.entry();
  }

  long lines() {
    return openFile.lines();
  }

  /** Returns the name of the entry's format, or null if the entry is empty. */
  public @Nullable String format() {
    return format;
  }

  FileFindings findings() {
    return new FileFindings(List.of(builder.findings(openFile.entry())));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(records);
  }
}
