package dev.firn.format;

import dev.firn.job.ReadSettings;
import dev.firn.source.SourceFile;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * One of the about equal stretches in which a file is read. The task that reads it finds its ends.
 *
 * @param number from 0
 */
public record Piece(SourceFile file, int number, int count) implements Serializable {
  /** Whether the name is that of something compressed: by a codec, in a zip, or by its format. */
  public static boolean isNamedAsPacked(SourceFile file) {
    return !Codec.withoutSuffix(file.name()).equals(file.name())
        || extension(file).equals("zip")
        || Formats.named(null, extension(file)).filter(Format::isBinary).isPresent();
  }

  public static Piece whole(SourceFile file) {
    return new Piece(file, 0, 1);
  }

  /** Fewer pieces than wanted, if they would reach into the head that they share. */
  public static List<Piece> cut(SourceFile file, int wanted) {
    int count = (int) Math.max(1, Math.min(wanted, file.size() / Head.REACH));
    return IntStream.range(0, count).mapToObj(number -> new Piece(file, number, count)).toList();
  }

  /**
   * Whether name and settings speak for records that stand alone. A quota of rescued rows and a
   * footer concern the file as a whole, and an escape character hides where quotes end.
   */
  public static boolean mayCut(SourceFile file, ReadSettings settings) {
    return format(file, settings).isPresent()
        && !isNamedAsPacked(file)
        && (settings.compression() == null || settings.compression().equals(Unpacker.NONE))
        && !settings.values().tolerance().rescues()
        && settings.csv().skipFooter() == 0
        && settings.csv().escape() == null;
  }

  static Optional<Format> format(SourceFile file, ReadSettings settings) {
    return Formats.named(settings.format(), extension(file))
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

  /** It starts with a record shortly after this offset. */
  long from() {
    return file.size() / count * number;
  }

  Piece next() {
    return new Piece(file, number + 1, count);
  }
}
