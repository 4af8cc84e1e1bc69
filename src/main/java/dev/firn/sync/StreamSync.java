package dev.firn.sync;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.firn.catalog.Lake;
import dev.firn.cursor.Conditions;
import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.Entry;
import dev.firn.cursor.Recovery;
import dev.firn.cursor.TableKey;
import dev.firn.job.Failure;
import dev.firn.job.TableLayout;
import dev.firn.source.FileStream;
import dev.firn.source.SourceFile;
import dev.firn.sync.SyncListener.Step;
import dev.firn.write.Layouts;
import dev.firn.write.Pin;
import dev.firn.write.Setbacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * Loads what is new in one stream. Each round starts from the table and the cursor as they are now
 * (pin, recover, plan) and then takes one step forward, so any setback is met by another round.
 */
final class StreamSync {

  private final Sync.Context context;
  private final FileStream stream;
  private final Tallies tallies = new Tallies();
  private final Widener widener;
  private @Nullable CursorIndex index;
  private @Nullable Backlog backlog;
  private @Nullable BatchLoader loader;
  private boolean laidOut;

  StreamSync(Sync.Context context, FileStream stream) {
    this.context = context;
    this.stream = stream;
    this.widener = new Widener(context, stream, tallies);
  }

  StreamSummary run() {
    RetryPolicy<Boolean> setbacks =
        Setbacks.policy(this::isSetback)
            .onRetry(
                event ->
                    context
                        .listener()
                        .retrying(stream.name(), Failure.rootMessage(event.getLastException())))
            .build();
    try {
      boolean more = true;
      while (more) {
        more = Failsafe.with(setbacks).get(this::round);
      }
      return tallies.summary(stream, backlog, null);
    } catch (RuntimeException e) {
      return tallies.summary(stream, backlog, context.lake().explain(e));
    }
  }

  /** Returns whether there may be more to do. */
  private boolean round() {
    // The pin comes first: whatever is committed after the cursor is read then fails the gate.
    Optional<Pin> pin = Pin.take(context.lake(), stream.table());
    if (pin.isPresent() && widener.finish(pin.get())) {
      return true;
    }
    TableKey table = TableKey.of(stream.table(), pin);
    boolean dropped = index != null && index.table().uuid() != null && !index.table().equals(table);
    // Read whole until the stream has started, as a rival's adoptions do not lie past the mark.
    CursorIndex entries = context.cursor().read(table, loader == null ? null : index);
    index = entries;
    if (dropped || (backlog != null && backlog.isRefresh() != isRefresh(entries))) {
      backlog = null; // What was done may be pending again.
      loader = null;
      laidOut = false;
    }

    finished(Step.PIN);

    Conditions conditions = Conditions.of(stream.settings().reading(), pin);
    Backlog files =
        recover(
            pin,
            entries,
            loader == null || backlog == null ? list(entries, conditions) : backlog,
            conditions);
    loader = files.equals(backlog) ? loader : null;
    backlog = files;
    finished(Step.RECOVER);
    if (loader == null) {
      loader = start(pin, entries, files, conditions);
    }
    List<SourceFile> batch = files.plan(entries, conditions);
    finished(Step.PLAN);
    if (pin.isPresent() && layOut(pin.get())) {
      return true;
    }
    if (batch.isEmpty()) {
      return false;
    }
    if (pin.isEmpty()) {
      loader.createTable(entries, conditions);
    } else {
      loader.load(pin.get(), entries, batch, conditions);
    }
    return !files.isEmpty();
  }

  /**
   * Returns whether the table has changed. Once is enough, as a catalog may drop what it is given.
   */
  private boolean layOut(Pin pin) {
    TableLayout layout = stream.settings().layout();
    if (laidOut || !Layouts.canApply(pin.schema(), layout)) {
      return false;
    }
    List<String> changes = Layouts.apply(pin, layout);
    laidOut = true;
    tallies.notes(changes);
    return !changes.isEmpty();
  }

  private boolean isRefresh(CursorIndex entries) {
    boolean wanted = context.options().fullRefresh() || stream.settings().fullRefresh();
    if (wanted && !stream.aloneInTable()) {
      throw Failure.needsPerson(
          "A full refresh of %s would remove the rows of the other streams that load into it. Give each a table of its own, or drop the table to load them all afresh."
              .formatted(stream.table()));
    }
    if (wanted && stream.tableIsNamed() && !context.options().force()) {
      entries
          .loadedUrls()
          .filter(url -> !stream.holds(context.source(), url))
          .findAny()
          .ifPresent(
              url -> {
                throw Failure.needsPerson(
                    "A full refresh of %s would remove rows that came from elsewhere, such as %s. If that is meant, sync with --force."
                        .formatted(stream.table(), url));
              });
    }

    return wanted || entries.isRefreshUnfinished();
  }

  private Backlog list(CursorIndex entries, Conditions conditions) {
    return new Backlog(
        context.source(),
        stream,
        entries,
        conditions,
        context.options().retryHeld(),
        isRefresh(entries));
  }

  /** Records the rows that the cursor lacks, and gives the backlog that then holds. */
  private Backlog recover(
      Optional<Pin> pin, CursorIndex entries, Backlog files, Conditions conditions) {
    List<Entry.Loaded> missing =
        pin.map(found -> Recovery.missingEntries(context.spark(), found, entries, files::remaining))
            .orElse(List.of());
    // The listing took a file for done if it had gone back to the version before the recovered one.
    boolean stale =
        loader == null && missing.stream().map(Entry.Loaded::url).anyMatch(entries::wasLoaded);
    List<Entry> recovered = new ArrayList<>(missing);
    pin.ifPresent(
        found ->
            recovered.addAll(new Takeover(context, stream, found, entries).doubtsAbout(missing)));
    context.cursor().record(entries, recovered);
    tallies.settleDoubts(entries);
    // A full refresh from an old listing would remove what another run has loaded since.
    return stale || (files.isRefresh() && !files.markAtListing().equals(entries.mark()))
        ? list(entries, conditions)
        : files;
  }

  private BatchLoader start(
      Optional<Pin> pin, CursorIndex entries, Backlog files, Conditions conditions) {
    files.dropSettled(entries, conditions);
    if (pin.isPresent() && !files.isRefresh() && files.listing().inScope() > 0) {
      new Takeover(context, stream, pin.get(), entries).settle(files.remaining().toList(), tallies);
      files.dropSettled(entries, conditions);
    }
    context.listener().listed(stream.name(), files.listing().inScope(), files.remaining().count());
    boolean firstSync =
        files.isRefresh()
            || entries.loadedUrls().noneMatch(url -> stream.holds(context.source(), url));

    return new BatchLoader(context, stream, files, tallies, widener, firstSync);
  }

  /**
   * Whether a failure came from a rival, a dropped table, a lost reply or old credentials, which a
   * new round settles.
   */
  private boolean isSetback(Throwable thrown) {
    if (!(thrown instanceof Exception) || context.lake().explain(thrown).needsPerson()) {
      return false;
    }
    return Setbacks.isLostCommit(thrown)
        || Failure.has(thrown, AlreadyExistsException.class)
        || Failure.has(thrown, NoSuchTableException.class)
        || Lake.isExpiry(thrown)
        || wasTableReplaced();
  }

  /** A table that is dropped under a write fails it in many ways, so only a look can tell. */
  private boolean wasTableReplaced() {
    try {
      return index != null
          && !index
              .table()
              .equals(TableKey.of(stream.table(), Pin.take(context.lake(), stream.table())));
    } catch (RuntimeException catalogIsDown) {
      return false;
    }
  }

  private void finished(Step step) {
    context.listener().finished(stream.name(), step);
  }
}
