package dev.firn.sync;

import dev.firn.source.SourceFile;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/** Files that have not reached their table, and the time of the oldest. */
public record Waiting(long files, long bytes, Optional<Instant> oldest) {
  public static final Waiting NONE = new Waiting(0, 0, Optional.empty());

  static Waiting of(Stream<SourceFile> files) {
    return files.map(NONE::and).reduce(NONE, Waiting::and);
  }

  public Waiting and(SourceFile file) {
    return and(new Waiting(1, file.size(), Optional.of(file.modified())));
  }

  public Waiting and(Waiting others) {
    return new Waiting(
        files + others.files,
        bytes + others.bytes,
        Stream.concat(oldest.stream(), others.oldest.stream()).min(Comparator.naturalOrder()));
  }

  /** Of the oldest. Never below zero, though the store's clock may be ahead. */
  public Optional<Duration> age(Instant now) {
    return oldest.map(time -> ObjectUtils.max(Duration.ZERO, Duration.between(time, now)));
  }
}
