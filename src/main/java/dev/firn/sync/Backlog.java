package dev.firn.sync;

import dev.firn.cursor.Conditions;
import dev.firn.cursor.CursorIndex;
import dev.firn.job.Failure;
import dev.firn.job.StreamSettings;
import dev.firn.job.Tally;
import dev.firn.schema.Fault;
import dev.firn.source.FileStream;
import dev.firn.source.Source;
import dev.firn.source.SourceFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The listed files of a stream that this run has still to settle, cut into batches. */
final class Backlog {
  /** A file that changes this often in one run is still being written. */
  private static final int MAX_CHANGES = 3;

  private final Source source;
  private final StreamSettings settings;
  private final boolean retryHeld;
  private final FileStream.Listing listing;
  private final Deque<SourceFile> waiting = new ArrayDeque<>();
  private final Set<SourceFile> batch = new LinkedHashSet<>();
  private final SortedMap<String, Fault> held = new TreeMap<>();
  private final Map<String, Integer> changes = new HashMap<>();
  private final Tally restless = new Tally();
  private final Tally vanished = new Tally();

  /** Lists the stream, keeping only what is not done. */
  Backlog(
      Source source,
      FileStream stream,
      CursorIndex index,
      Conditions conditions,
      boolean retryHeld) {
    this.source = source;
    this.settings = stream.settings();
    this.retryHeld = retryHeld;
    this.listing =
        stream.list(
            source,
            file -> {
              if (!(index.standing(file, conditions) instanceof CursorIndex.Standing.Done)) {
                waiting.add(file);
              }
            });
  }

  /**
   * The batch to load next; empty when all is done. A batch that was refused keeps its files and
   * takes no new ones, so its bad files cost one more pass however many there are.
   */
  List<SourceFile> plan(CursorIndex index, Conditions conditions) {
    batch.removeIf(file -> settle(file, index, conditions));
    while (batch.isEmpty() && !waiting.isEmpty()) {
      batch.addAll(take(waiting, settings));
      batch.removeIf(file -> settle(file, index, conditions));
    }
    if (batch.isEmpty() && !restless.isEmpty()) {
      throw Failure.passing(
          "%s kept changing while being read, and did not load; the other files did. Run again once the writing has stopped."
              .formatted(restless.names()));
    }
    return List.copyOf(batch);
  }

  /** Takes files from the head of a queue, up to the bounds of one batch, and at least one. */
  static List<SourceFile> take(Deque<SourceFile> queue, StreamSettings bounds) {
    List<SourceFile> taken = new ArrayList<>();
    long bytes = 0;
    while (!queue.isEmpty() && taken.size() < bounds.maxBatchFiles()) {
      bytes += queue.getFirst().size();
      if (bytes > bounds.maxBatchBytes() && !taken.isEmpty()) {
        break;
      }
      taken.add(queue.removeFirst());
    }
    return taken;
  }

  /** Drops every file that the cursor has settled, in the batch or still waiting. */
  void dropSettled(CursorIndex index, Conditions conditions) {
    batch.removeIf(file -> settle(file, index, conditions));
    waiting.removeIf(file -> settle(file, index, conditions));
  }

  private boolean settle(SourceFile file, CursorIndex index, Conditions conditions) {
    CursorIndex.Standing standing = index.standing(file, conditions);
    if (standing instanceof CursorIndex.Standing.Held hold && !retryHeld) {
      held.put(file.url(), hold.fault());
      return true;
    }
    return standing instanceof CursorIndex.Standing.Done;
  }

  void remove(Collection<SourceFile> files) {
    Set<SourceFile> elsewhere = new HashSet<>(files);
    elsewhere.removeIf(batch::remove);
    if (!elsewhere.isEmpty()) {
      waiting.removeIf(elsewhere::contains);
    }
  }

  void hold(Map<SourceFile, Fault> faults) {
    faults.forEach((file, fault) -> held.put(file.url(), fault));
    remove(faults.keySet());
  }

  /** Puts files that changed after the listing at the end of the queue, as they are now. */
  void lookAgain(List<SourceFile> changed) {
    List<Optional<SourceFile>> now = changed.stream().map(source::lookAgain).toList();
    remove(changed);
    for (int i = 0; i < changed.size(); i++) {
      String url = changed.get(i).url();
      if (now.get(i).isEmpty()) {
        vanished.add(url);
      } else if (changes.merge(url, 1, Integer::sum) > MAX_CHANGES) {
        restless.add(url);
      } else {
        waiting.add(now.get(i).get());
      }
    }
  }

  Stream<SourceFile> remaining() {
    return Stream.concat(batch.stream(), waiting.stream());
  }

  boolean isBatchDone() {
    return batch.isEmpty();
  }

  boolean isEmpty() {
    return batch.isEmpty() && waiting.isEmpty() && restless.isEmpty();
  }

  FileStream.Listing listing() {
    return listing;
  }

  SortedMap<String, Fault> held() {
    return held;
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>(listing.notes());
    if (!vanished.isEmpty()) {
      notes.add(vanished.names() + ": deleted after the listing, before being loaded");
    }
    return notes;
  }
}
