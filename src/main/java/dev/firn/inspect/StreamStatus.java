package dev.firn.inspect;

import static java.util.Objects.requireNonNull;

import dev.firn.catalog.Lake;
import dev.firn.cursor.Conditions;
import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.CursorTable;
import dev.firn.cursor.FileHistory;
import dev.firn.cursor.Load;
import dev.firn.cursor.Standing;
import dev.firn.cursor.TableKey;
import dev.firn.job.Failure;
import dev.firn.schema.Fault;
import dev.firn.source.FileStream;
import dev.firn.source.Source;
import dev.firn.sync.Waiting;
import dev.firn.write.Pin;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream stands, from a listing and the cursor alone.
 *
 * @param filesLoaded also those that have since left the source, and those without rows
 * @param pending what the next sync will read
 */
public record StreamStatus(
    String stream,
    String table,
    Optional<Instant> lastLoad,
    long filesListed,
    long filesLoaded,
    long filesSkipped,
    long filesUnloaded,
    Waiting pending,
    SortedMap<String, Fault> held,
    @Nullable Failure failure) {

  /** The lake must be a rehearsal, as a cursor table that is missing is created in it. */
  public static StreamStatus of(Source source, FileStream stream, Lake lake) {
    try {
      return look(source, stream, lake);
    } catch (RuntimeException e) {
      return new StreamStatus(
          stream.name(),
          stream.table(),
          Optional.empty(),
          0,
          0,
          0,
          0,
          Waiting.NONE,
          new TreeMap<>(),
          lake.explain(e));
    }
  }

  private static StreamStatus look(Source source, FileStream stream, Lake lake) {
    Optional<Pin> pin = Pin.take(lake, stream.table());
    CursorIndex index = new CursorTable(lake).read(TableKey.of(stream.table(), pin), null);
    Conditions conditions = Conditions.of(stream.settings().reading(), pin);
    AtomicReference<Waiting> pending = new AtomicReference<>(Waiting.NONE);
    SortedMap<String, Fault> held = new TreeMap<>();
    Map<Standing, Long> done = new HashMap<>();
    FileStream.Listing listing =
        stream.list(
            source,
            file -> {
              Standing standing = index.standing(file, conditions, stream.settings().onRewrite());
              if (standing instanceof Standing.Held hold) {
                held.put(file.url(), hold.fault());
              } else if (standing instanceof Standing.Pending) {
                pending.updateAndGet(before -> before.and(file));
              } else if (standing != Standing.Done.EMPTY || !index.wasLoaded(file.url())) {
                done.merge(standing, 1L, Long::sum);
              }
            });

    Supplier<Stream<FileHistory>> loaded =
        () -> index.loadedUrls().filter(url -> stream.owns(source, url)).map(index.files()::of);
    return new StreamStatus(
        stream.name(),
        stream.table(),
        loaded
            .get()
            .flatMap(file -> file.loads().stream())
            .map(Load::batch)
            .filter(Instant.EPOCH::isBefore)
            .max(Comparator.naturalOrder()),
        listing.inScope(),
        loaded.get().filter(FileHistory::hasRows).count()
            + done.getOrDefault(Standing.Done.EMPTY, 0L),
        done.getOrDefault(Standing.Done.SKIPPED, 0L),
        done.getOrDefault(Standing.Done.UNLOADED, 0L),
        requireNonNull(pending.get()),
        held,
        null);
  }
}
