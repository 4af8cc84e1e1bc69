package dev.firn.source.s3;

import dev.firn.source.spi.SourceFile;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.types.Comparators;
import org.jspecify.annotations.Nullable;

/** One part of a {@link ParallelListing}: a run of keys that is listed page by page. */
final class KeyRange {
  /** S3 sorts by UTF-8 bytes. Java's own order differs for characters beyond U+FFFF. */
  static final Comparator<CharSequence> ORDER = Comparators.charSequences();

  /** A range is divided only if each part seems to have this many pages. */
  private static final int MIN_PAGES = 3;

  /** The first key that has been listed, or null if there is none yet. */
  @Nullable String first;

  /** The last key that has been listed. */
  String position;

  /** The range's last key, which a probe has seen; null if the range runs to the listing's end. */
  @Nullable String end;

  @Nullable String token;
  boolean finished;

  /** Files that have been listed, but are passed on with the next page. */
  final List<SourceFile> withheld = new ArrayList<>();

  private final String start;
  private String previousPosition;

  /** A text after which a probe has found no key of this range. */
  private @Nullable String ceiling;

  private int pages;
  private int pagesAtLastProbe;
  private int missesInARow;

  KeyRange(String start) {
    this.start = start;
    this.position = start;
    this.previousPosition = start;
  }

  void advanceTo(String key) {
    previousPosition = position;
    position = key;
    pages++;
  }

  /**
   * Estimates the pages that remain. Where the keys are denser than they seem, a range keeps going,
   * so it is taken to have at least as many pages ahead as it has read since its last probe.
   */
  double pagesLeft(KeyLine line) {
    if (ceiling == null) {
      return Double.POSITIVE_INFINITY;
    }
    BigInteger here = line.numberOf(position);
    BigInteger covered = here.subtract(line.numberOf(start)).max(BigInteger.ONE);
    BigInteger left = line.numberOf(ceiling).subtract(here);
    return Math.max(
        pages - pagesAtLastProbe,
        pages < MIN_PAGES
            ? 0
            : left.multiply(BigInteger.valueOf(pages)).divide(covered).doubleValue());
  }

  /**
   * Returns a text at which to try dividing this range, unless the range seems too short.
   *
   * @param firstKey the first key of the whole listing
   */
  Optional<String> guessMiddle(KeyLine line, String firstKey) {
    BigInteger here = line.numberOf(position);
    BigInteger least =
        here.subtract(line.numberOf(previousPosition)).multiply(BigInteger.valueOf(MIN_PAGES));
    BigInteger step;
    if (ceiling == null) {
      step = here.subtract(line.numberOf(firstKey)).shiftLeft(3);
    } else {
      BigInteger left = line.numberOf(ceiling).subtract(here);
      if (left.compareTo(least.shiftLeft(1)) < 0) {
        return Optional.empty();
      }
      // A half, a quarter, a sixteenth and so on, to cross a wide gap in few probes.
      step = left.shiftRight(1 << Math.min(missesInARow, 10));
    }
    return Optional.of(line.keyAt(here.add(step.max(least))))
        .filter(guess -> ORDER.compare(guess, position) > 0);
  }

  /** Records that this range has no keys worth a thread after {@code guess}. */
  void missed(String guess) {
    missesInARow += ceiling == null ? 0 : 1;
    ceiling = guess;
    pagesAtLastProbe = pages;
  }

  /**
   * Ends this range with a key that lies just after {@code guess}, and returns the rest as a new
   * range.
   */
  KeyRange divideAt(String guess, String key) {
    KeyRange rest = new KeyRange(key);
    rest.end = end;
    rest.ceiling = ceiling;
    end = key;
    ceiling = guess;
    pagesAtLastProbe = pages;
    missesInARow = 0;
    return rest;
  }
}
