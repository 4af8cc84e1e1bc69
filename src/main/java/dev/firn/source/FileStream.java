package dev.firn.source;

import dev.firn.job.StreamSettings;
import dev.firn.job.Tally;
import dev.firn.job.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * A top folder of the source, and the table that its files go to.
 *
 * @param sharesTable whether the job names the table, so that other folders may feed it too
 */
public record FileStream(String name, String table, boolean sharesTable, StreamSettings settings) {

  /** What a listing found. {@code inScope} counts the files that belong in the table. */
  public record Listing(long inScope, long excluded, Tally ignored) {

    public List<String> notes() {
      List<String> notes = new ArrayList<>();
      if (!ignored.isEmpty()) {
        notes.add(
            "ignored %s as not data: %s"
                .formatted(Words.count(ignored.count(), "file"), ignored.names()));
      }
      if (inScope == 0 && excluded > 0) {
        notes.add(
            "no file is in scope: pattern, exclude or modified_after leaves out all %s. Loosen it if that is not meant"
                .formatted(Words.number(excluded)));
      }
      return notes;
    }
  }

  /** Hands over each file in scope as it is listed, and keeps none. */
  public Listing list(Source source, Consumer<SourceFile> files) {
    AtomicLong inScope = new AtomicLong();
    AtomicLong excluded = new AtomicLong();
    Tally ignored = new Tally();
    source.list(
        name,
        file -> {
          if (NotData.isFile(source.relativePath(file), file.size())) {
            ignored.add(source.relativePath(file));
          } else if (isChosen(source.key(file), file.modified())) {
            inScope.incrementAndGet();
            files.accept(file);
          } else {
            excluded.incrementAndGet();
          }
        });
    return new Listing(inScope.get(), excluded.get(), ignored);
  }

  private boolean isChosen(String key, Instant modified) {
    return (settings.pattern() == null || settings.pattern().matcher(key).find())
        && (settings.exclude() == null || !settings.exclude().matcher(key).find())
        && (settings.modifiedAfter() == null || !modified.isBefore(settings.modifiedAfter()));
  }
}
