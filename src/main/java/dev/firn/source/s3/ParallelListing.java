package dev.firn.source.s3;

import static dev.firn.source.s3.KeyRange.ORDER;
import static java.util.Objects.requireNonNull;

import dev.firn.diagnostics.Failure;
import dev.firn.source.spi.SourceFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Lists one prefix with several requests at a time, and passes each file on once, on the caller's
 * thread. The files come in sorted runs, but the runs are interleaved.
 *
 * <p>The listing starts as one {@link KeyRange}. Each round fetches the next page of every range.
 * Now and then it also sends a <em>probe</em>, which asks for the keys after a guess at the middle
 * of the longest range. One of the probe's first keys becomes that range's end, and the keys after
 * it start a new range. A probe adds at most one request to those of a plain listing.
 *
 * <p>A range must meet its end, the very key after which the next range began. That proves that no
 * key lies between them, however the store sorts. If a store turns out not to sort as S3 does, the
 * listing is completed by one thread.
 */
final class ParallelListing {
  static final int THREADS = 16;

  /** A listing of up to this many pages has no probe. */
  private static final int PAGES_BEFORE_PROBING = 10;

  private static final int PAGES_PER_PROBE = 20;

  private static final int KEYS_SEEN_PER_PAGE = 16;
  private static final int MAX_WITHHELD = 8;

  /** The files under one prefix of a bucket. A key is what follows the prefix. */
  interface Prefix {
    /** Returns the page that a token names, or else the first page after a text, or the first. */
    Page page(@Nullable String token, @Nullable String startAfter);

    String key(SourceFile file);

    boolean exists(String key);
  }

  /** One response. Its {@code next} is null if it is the last. */
  record Page(List<SourceFile> files, @Nullable String next) {}

  private record Request(KeyRange range, @Nullable String guess, FutureTask<Page> response) {}

  private final Prefix prefix;
  private final Executor threads;
  private final Consumer<SourceFile> files;
  private final List<KeyRange> ranges = new ArrayList<>(List.of(new KeyRange("")));
  private final KeyLine line = new KeyLine();
  private final List<SourceFile> ready = new ArrayList<>();
  private int pages;
  private int probes;
  private boolean mayProbe = true;

  ParallelListing(Prefix prefix, Executor threads, Consumer<SourceFile> files) {
    this.prefix = prefix;
    this.threads = threads;
    this.files = files;
  }

  void run() {
    for (List<Request> round = plan(); !round.isEmpty(); round = plan()) {
      try {
        Executor executor = pages < PAGES_BEFORE_PROBING ? Runnable::run : threads;
        round.forEach(request -> executor.execute(request.response()));
        // The caller works on the last round's files while this round's are on their way.
        passOn();
        for (Request request : round) {
          if (!receive(request)) {
            finishPlainly(request);
            return;
          }
        }
      } finally {
        round.forEach(request -> request.response().cancel(true));
      }
    }
    passOn();
  }

  private void passOn() {
    ready.forEach(files);
    ready.clear();
  }

  private List<Request> plan() {
    List<KeyRange> open = ranges.stream().filter(range -> !range.finished).toList();
    List<Request> round = new ArrayList<>();
    for (KeyRange range : open) {
      String token = range.token;
      round.add(new Request(range, null, new FutureTask<>(() -> prefix.page(token, null))));
    }
    if (!mayProbe(round)) {
      return round;
    }
    Map<KeyRange, Double> left = new HashMap<>();
    open.forEach(range -> left.put(range, range.pagesLeft(line)));
    for (KeyRange range :
        open.stream().sorted(Comparator.comparing(left::get).reversed()).toList()) {
      if (mayProbe(round) && requireNonNull(left.get(range)) >= PAGES_BEFORE_PROBING) {
        range
            .guessMiddle(line, String.valueOf(ranges.get(0).first))
            .ifPresent(
                guess -> {
                  probes++;
                  round.add(
                      new Request(range, guess, new FutureTask<>(() -> prefix.page(null, guess))));
                });
      }
    }
    return round;
  }

  private boolean mayProbe(List<Request> round) {
    return mayProbe
        && round.size() < THREADS
        && pages >= PAGES_BEFORE_PROBING
        && probes < 2 + pages / PAGES_PER_PROBE;
  }

  /** Takes in a response. Returns false if it shows that the store does not sort as S3 does. */
  private boolean receive(Request request) {
    String guess = request.guess();
    if (guess == null) {
      return extend(request.range(), await(request));
    }
    Page page;
    try {
      page = await(request);
    } catch (Failure refused) {
      // The store may lack StartAfter. Any other fault will show in the ranges' own requests.
      mayProbe = false;
      return true;
    }
    KeyRange range = request.range();
    List<String> keys = page.files().stream().map(prefix::key).toList();
    if (!ascend(guess, keys)) {
      mayProbe = false;
    } else if (keys.isEmpty() || page.next() == null || isPast(keys.get(keys.size() - 1), range)) {
      range.missed(guess);
    } else if (!range.finished && ORDER.compare(keys.get(0), range.position) > 0) {
      int cut = Math.max(1, cut(page.files().subList(0, Math.min(MAX_WITHHELD, keys.size()))));
      KeyRange rest = range.divideAt(guess, keys.get(cut - 1));
      ranges.add(rest);
      return extend(rest, new Page(page.files().subList(cut, keys.size()), page.next()));
    }
    return true;
  }

  private static boolean isPast(String key, KeyRange range) {
    return range.end != null && ORDER.compare(key, range.end) > 0;
  }

  private static boolean ascend(String after, List<String> keys) {
    String previous = after;
    for (String key : keys) {
      // An object may have the prefix itself as its key.
      if (ORDER.compare(key, previous) <= 0 && !previous.isEmpty()) {
        return false;
      }
      previous = key;
    }
    return true;
  }

  /** Adds a page to a range. Returns false, and adds nothing, if the page is out of order. */
  private boolean extend(KeyRange range, Page page) {
    List<String> all = page.files().stream().map(prefix::key).toList();
    List<String> keys = all.stream().takeWhile(key -> !isPast(key, range)).toList();
    String last = keys.isEmpty() ? range.position : keys.get(keys.size() - 1);
    String end = range.end;
    boolean finished = last.equals(end) || keys.size() < all.size() || page.next() == null;
    if (!ascend(range.position, all)
        || (finished && end != null && !last.equals(end) && prefix.exists(end))) {
      return false;
    }
    pages++;
    range.finished = finished;
    range.token = page.next();
    if (!keys.isEmpty()) {
      range.first = range.first == null ? keys.get(0) : range.first;
      range.advanceTo(last);
    }
    if (!finished) {
      for (int i = 0; i < keys.size(); i += 1 + keys.size() / KEYS_SEEN_PER_PAGE) {
        line.see(keys.get(i));
      }
      line.see(last);
    }
    range.withheld.addAll(page.files().subList(0, keys.size()));
    List<SourceFile> complete =
        range.withheld.subList(0, finished ? range.withheld.size() : cut(range.withheld));
    ready.addAll(complete);
    complete.clear();
    return true;
  }

  /**
   * Returns the place near the end of a run at which neighbouring names have least in common. A run
   * that is interrupted there keeps pay.done right after pay.csv, which spares the caller a second
   * listing to match control files with their data.
   */
  private static int cut(List<SourceFile> run) {
    int best = 0;
    int shortest = Integer.MAX_VALUE;
    for (int i = Math.max(1, run.size() - MAX_WITHHELD); i < run.size(); i++) {
      int shared = StringUtils.indexOfDifference(run.get(i - 1).url(), run.get(i).url());
      if (shared <= shortest) {
        shortest = shared;
        best = i;
      }
    }
    return best;
  }

  /**
   * Completes the listing in the store's own order, from the response that was out of order. If the
   * listing has been divided, it starts again, and skips the run that each range has listed.
   */
  private void finishPlainly(Request unsorted) {
    ranges.forEach(range -> ready.addAll(range.withheld));
    passOn();
    boolean divided = ranges.size() > 1;
    Map<String, String> listedRuns = new HashMap<>();
    ranges.stream()
        .filter(range -> divided && range.first != null)
        .forEach(range -> listedRuns.put(range.first, range.position));
    String skipUntil = null;
    Page page = divided ? prefix.page(null, null) : await(unsorted);
    while (true) {
      for (SourceFile file : page.files()) {
        String key = prefix.key(file);
        skipUntil = skipUntil == null ? listedRuns.remove(key) : skipUntil;
        if (skipUntil == null) {
          files.accept(file);
        } else if (skipUntil.equals(key)) {
          skipUntil = null;
        }
      }
      if (page.next() == null) {
        break;
      }
      page = prefix.page(page.next(), null);
    }
    if (skipUntil != null || !listedRuns.isEmpty()) {
      throw Failure.retryable(
          "The source's store does not list keys in order, and files were deleted during the listing. Run again.");
    }
  }

  private static Page await(Request request) {
    try {
      return request.response().get();
    } catch (ExecutionException e) {
      throw ExceptionUtils.<RuntimeException>rethrow(requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The listing was stopped");
    }
  }
}
