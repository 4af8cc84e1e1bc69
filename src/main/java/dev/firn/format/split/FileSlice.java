package dev.firn.format.split;

import dev.firn.feed.change.ChangeLayout;
import dev.firn.format.Formats;
import dev.firn.format.Unpacker;
import dev.firn.format.compress.Codec;
import dev.firn.format.csv.CsvFormat;
import dev.firn.format.json.JsonFormat;
import dev.firn.format.orc.OrcFormat;
import dev.firn.format.parquet.ParquetFormat;
import dev.firn.format.spi.Format;
import dev.firn.job.ChangeSettings;
import dev.firn.job.ReadSettings;
import dev.firn.source.spi.SourceFile;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One of the roughly equal byte ranges into which a large file is split, so that several tasks can
 * read the file in parallel. The task that reads a slice finds the exact boundaries, which lie
 * between records of text, row groups of Parquet or stripes of ORC.
 *
 * @param number the position of the slice in the file, counted from 0
 * @param count the number of slices in the file
 * @param lines the slice's place among the file's lines; null unless the slice is a part of a text
 *     whose rows need their line numbers
 */
public record FileSlice(SourceFile file, int number, int count, @Nullable SliceLines lines)
    implements Serializable {
  public FileSlice(SourceFile file, int number, int count) {
    this(file, number, count, null);
  }

  /**
   * Returns whether the file's name indicates compressed content: a codec's suffix, a zip archive,
   * an OpenPGP message, or a binary format such as Parquet.
   */
  public static boolean isNamedAsCompressed(SourceFile file) {
    return isNamedAsPacked(file)
        || Formats.bySettingOrExtension(null, extension(file)).filter(Format::isBinary).isPresent();
  }

  private static boolean isNamedAsPacked(SourceFile file) {
    return !Codec.withoutSuffix(file.name()).equals(file.name())
        || List.of("zip", "gpg", "pgp").contains(extension(file));
  }

  public static FileSlice whole(SourceFile file) {
    return new FileSlice(file, 0, 1);
  }

  /**
   * Splits a file into {@code wanted} slices, or into fewer if a slice would otherwise be smaller
   * than the start of the file that every task reads to detect the dialect.
   */
  public static List<FileSlice> split(SourceFile file, int wanted) {
    int count = (int) Math.max(1, Math.min(wanted, file.size() / FilePrefix.MAX_SIZE));
    return IntStream.range(0, count)
        .mapToObj(number -> new FileSlice(file, number, count))
        .toList();
  }

  /**
   * Returns whether the file's name and the settings allow the file to be split, which only CSV,
   * JSON, Parquet and ORC can be, if they are not compressed as a whole, in a stream without {@code
   * decrypt}. Rescuing rows rules out splitting, because {@code max_rescued} applies to the whole
   * file. What a manifest declares about a file is checked for the whole file.
   */
  public static boolean maySplit(SourceFile file, ReadSettings settings) {
    return settings.spark() == null
        && (hasBlocks(file, settings) || maySplitAsText(file, settings))
        && !needsRowNumbers(file, settings)
        && settings.decrypt() == null
        && file.declared() == null
        && (settings.compression() == null || settings.compression().equals(Unpacker.NONE))
        && !settings.values().errorPolicy().rescues();
  }

  /** Returns whether the file's name and the settings say that it has row groups or stripes. */
  public static boolean hasBlocks(SourceFile file, ReadSettings settings) {
    return !isNamedAsPacked(file)
        && Formats.bySettingOrExtension(settings.format(), extension(file))
            .filter(format -> format instanceof ParquetFormat || format instanceof OrcFormat)
            .isPresent();
  }

  /**
   * Returns whether the file is text that can be split. Skipping a footer rules that out, because
   * every slice would lose its last lines. Setting {@code csv.escape} rules it out too, because the
   * search for record boundaries does not understand escaped quotes.
   */
  private static boolean maySplitAsText(SourceFile file, ReadSettings settings) {
    return splittableFormat(file, settings).isPresent()
        && !isNamedAsCompressed(file)
        && settings.csv().skipFooter() == 0
        && !needsWholeCsv(file, settings)
        && settings.csv().escape() == null;
  }

  /**
   * Returns whether the file is CSV that only one task can read: a trailer counts the rows of the
   * whole file, and a dialect has escapes that the search for record boundaries does not
   * understand.
   */
  private static boolean needsWholeCsv(SourceFile file, ReadSettings settings) {
    return (settings.csv().trailer() != null || settings.csv().dialect() != null)
        && splittableFormat(file, settings).orElse(null) instanceof CsvFormat;
  }

  /** Returns whether the file has changes, whose order depends on their numbers in the file. */
  private static boolean needsRowNumbers(SourceFile file, ReadSettings settings) {
    ChangeSettings changes = settings.changes();
    return changes != null && !ChangeLayout.of(changes).isLoad(file.name());
  }

  static Optional<Format> splittableFormat(SourceFile file, ReadSettings settings) {
    return Formats.bySettingOrExtension(settings.format(), extension(file))
        .filter(format -> format instanceof CsvFormat || format instanceof JsonFormat);
  }

  private static String extension(SourceFile file) {
    return StringUtils.substringAfterLast(file.name(), ".").toLowerCase(Locale.ROOT);
  }

  public boolean isWhole() {
    return count == 1;
  }

  public boolean isLast() {
    return number == count - 1;
  }

  /**
   * Returns the approximate start of the slice. Its first record begins shortly after this offset.
   */
  long nominalStart() {
    return file.size() / count * number;
  }

  FileSlice next() {
    return new FileSlice(file, number + 1, count);
  }
}
