package dev.firn.cursor;

import dev.firn.job.Tally;
import dev.firn.schema.Fault;
import dev.firn.schema.Habits;
import dev.firn.schema.Header;
import dev.firn.schema.Spellings;
import dev.firn.source.SourceFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** What the cursor says about one table: for each listed file, whether it is still to be loaded. */
public final class CursorIndex {

  /**
   * Where a listed file stands. File times play no part, so late and same-second files are found.
   */
  public sealed interface Standing {
    record Done() implements Standing {}

    record Held(Fault fault) implements Standing {}

    record Pending() implements Standing {}
  }

  /** An adoption counts as later than the batch that was the mark when it was made. */
  private record Load(String version, @Nullable Long size, Instant batch, Instant adoptedAt) {
    private static final Comparator<Load> ORDER =
        Comparator.comparing(Load::batch).thenComparing(Load::adoptedAt);

    boolean isAdopted() {
      return !adoptedAt.equals(Instant.MIN);
    }
  }

  private record FileVersion(String url, String version) {}

  private record Verdict(FileVersion file, Conditions conditions) {}

  private final UUID cursor;
  private final TableKey table;
  private final Map<String, Load> newestLoads = new HashMap<>();

  /** For each file that was loaded more than once, the batch before its newest. */
  private final Map<String, Instant> reloaded = new TreeMap<>();

  private final Map<Verdict, Fault> holds = new HashMap<>();
  private final Set<FileVersion> everHeld = new HashSet<>();
  private final Set<Verdict> empties = new HashSet<>();
  private final SortedMap<Instant, Map<Header, String>> names = new TreeMap<>();
  private final SortedMap<Instant, Map<String, Type>> hiddenTypes = new TreeMap<>();
  private final Map<String, Instant> cleared = new HashMap<>();
  private Habits habits = Habits.NONE;
  private @Nullable Instant mark;
  private Instant lastMarker = Instant.MIN;
  private Instant lastRefresh = Instant.MIN;
  private boolean inherited;
  private boolean fromOlake;
  private long inheritedSequence;

  CursorIndex(UUID cursor, TableKey table) {
    this.cursor = cursor;
    this.table = table;
  }

  void add(CursorRows.Recorded recorded) {
    if (recorded.entry() instanceof Entry.Loaded loaded) {
      addLoad(loaded.url(), new Load(loaded.version(), loaded.size(), loaded.batch(), Instant.MIN));
      moveMark(loaded.batch());
    } else if (recorded.entry() instanceof Entry.Adopted adopted) {
      SourceFile file = adopted.file();
      addLoad(
          file.url(),
          new Load(
              file.version(),
              file.size(),
              Objects.requireNonNullElse(adopted.mark(), Instant.EPOCH),
              recorded.at()));
    } else if (recorded.entry() instanceof Entry.Held held) {
      holds.put(verdict(held.file(), held.conditions()), held.fault());
      everHeld.add(new FileVersion(held.file().url(), held.file().version()));
    } else if (recorded.entry() instanceof Entry.Empty empty) {
      empties.add(emptiness(empty.file(), empty.conditions()));
    } else {
      addFact(recorded.entry(), recorded.at().truncatedTo(ChronoUnit.MICROS));
    }
  }

  private void addFact(Entry entry, Instant at) {
    if (entry instanceof Entry.Named named) {
      names.computeIfAbsent(at, unused -> new LinkedHashMap<>()).putAll(named.columns());
    } else if (entry instanceof Entry.Typed typed) {
      hiddenTypes.computeIfAbsent(at, unused -> new HashMap<>()).putAll(typed.columns());
    } else if (entry instanceof Entry.Shown shown) {
      habits = habits.and(shown.habits());
    } else if (entry instanceof Entry.Refreshing marker) {
      lastMarker = later(lastMarker, marker.batch());
    } else if (entry instanceof Entry.Refreshed refresh) {
      lastRefresh = later(lastRefresh, refresh.batch());
      newestLoads.values().removeIf(load -> load.batch().isBefore(lastRefresh));
      reloaded.values().removeIf(batch -> batch.isBefore(lastRefresh));
      moveMark(refresh.batch());
    } else if (entry instanceof Entry.Inherited rows) {
      inherited = true;
      fromOlake |= rows.fromOlake();
      inheritedSequence = Math.max(inheritedSequence, rows.sequence());
    } else {
      cleared.merge(((Entry.Cleared) entry).stream(), at, CursorIndex::later);
    }
  }

  private void addLoad(String url, Load load) {
    if (load.batch().isBefore(lastRefresh)) {
      return;
    }
    Load known = newestLoads.get(url);
    Load newest = known == null || Load.ORDER.compare(load, known) > 0 ? load : known;
    newestLoads.put(url, newest);
    if (known != null && !known.batch().equals(load.batch()) && !newest.isAdopted()) {
      reloaded.merge(url, ObjectUtils.min(known.batch(), load.batch()), CursorIndex::later);
    }
  }

  private void moveMark(Instant batch) {
    mark = mark == null ? batch : later(mark, batch);
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }

  public Standing standing(SourceFile file, Conditions conditions) {
    if (isNewest(file.url(), file.version()) || empties.contains(emptiness(file, conditions))) {
      return new Standing.Done();
    }
    Fault fault = holds.get(verdict(file, conditions));
    return fault != null ? new Standing.Held(fault) : new Standing.Pending();
  }

  /** Whether this version was held, under whatever conditions. */
  public boolean wasHeld(SourceFile file) {
    return everHeld.contains(new FileVersion(file.url(), file.version()));
  }

  /** Whether some version of this file has rows in the table. */
  public boolean wasLoaded(String url) {
    return newestLoads.containsKey(url);
  }

  /** Whether this is the version of a file that was loaded last. */
  public boolean isNewest(String url, String version) {
    Load newest = newestLoads.get(url);
    return newest != null && newest.version().equals(version);
  }

  public boolean has(Entry.Loaded entry) {
    Load newest = newestLoads.get(entry.url());
    return newest != null
        && newest.version().equals(entry.version())
        && newest.batch().equals(entry.batch());
  }

  /** Whether a loaded file has this size. Recovery does not learn that of a file that has gone. */
  public boolean mayHaveSize(String url, long size) {
    Load newest = newestLoads.get(url);
    return newest != null && (newest.size() == null || newest.size() == size);
  }

  /** Whether a full refresh may have landed without being recorded. */
  public boolean isRefreshUnfinished() {
    return lastMarker.isAfter(lastRefresh);
  }

  /** Whether nothing is known of the table's rows, as when the cursor table is new. */
  public boolean isBlank() {
    return newestLoads.isEmpty() && mark == null && !inherited;
  }

  /** Whether the table may hold this stream's files without the cursor knowing of them. */
  public boolean isInDoubt(String stream) {
    return (inherited || isBlank()) && !cleared.containsKey(stream);
  }

  /** When it was last settled what the table has of this stream's files. */
  public Optional<Instant> clearedAt(String stream) {
    return Optional.ofNullable(cleared.get(stream));
  }

  /** When firn last loaded into the table, or last looked at what this stream has in it. */
  Instant lastSeen(String stream) {
    return later(mark().orElse(Instant.EPOCH), cleared.getOrDefault(stream, Instant.EPOCH));
  }

  /** Data files up to this sequence number have no rows of firn's that are not recorded. */
  long inheritedSequence() {
    return inheritedSequence;
  }

  public boolean isFromOlake() {
    return fromOlake;
  }

  public Map<String, Type> hiddenTypes() {
    Map<String, Type> types = new HashMap<>();
    hiddenTypes.values().forEach(types::putAll);
    return types;
  }

  public Habits habits() {
    return habits;
  }

  public Tally loadedMoreThanOnce() {
    Tally files = new Tally();
    reloaded.keySet().forEach(files::add);
    return files;
  }

  public Stream<String> loadedUrls() {
    return newestLoads.keySet().stream();
  }

  /** The time of the newest batch that is recorded. */
  public Optional<Instant> mark() {
    return Optional.ofNullable(mark);
  }

  /**
   * A time for the next batch: now, unless a clock that runs ahead has set the mark or a marker
   * later.
   */
  public Instant nextBatchTime(Instant now) {
    Instant time = now.truncatedTo(ChronoUnit.MILLIS);
    return later(time, later(mark == null ? Instant.MIN : mark, lastMarker).plusMillis(1));
  }

  public Spellings spellings() {
    Map<Header, String> columns = new LinkedHashMap<>();
    names.values().forEach(columns::putAll);
    return new Spellings(columns);
  }

  public TableKey table() {
    return table;
  }

  UUID cursor() {
    return cursor;
  }

  private static Verdict verdict(SourceFile file, Conditions conditions) {
    return new Verdict(new FileVersion(file.url(), file.version()), conditions);
  }

  private static Verdict emptiness(SourceFile file, Conditions conditions) {
    return verdict(file, new Conditions(conditions.settings(), ""));
  }
}
