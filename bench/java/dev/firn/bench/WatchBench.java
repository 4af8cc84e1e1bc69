package dev.firn.bench;

import dev.firn.testing.Programs;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** How soon, how safely and for how long a watcher loads. */
final class WatchBench {
  private static final int SAMPLE = 20;
  private static final int SYNCS = 1000;
  private static final int KILLS = 8;

  private WatchBench() {}

  static void latency(Scores scores) {
    try (Watched watched = new Watched()) {
      watched.start();
      watched.load(3);
      List<Double> times = watched.load(SAMPLE);
      scores.atMost(5, "latency: upload to table, median seconds", Scores.median(times));
      scores.show("latency: the slowest", Collections.max(times));
      scores.atMost(0, "latency: rows lost or doubled", watched.lostOrDoubled());
    }
  }

  /** Of the events, a quarter are dropped and a quarter repeated. */
  static void faults(Scores scores) {
    Random random = new Random(1);
    try (Watched watched = new Watched()) {
      watched.set("watch", Map.of("full_listing_every", "5s"));
      watched.aws.sendEvents(false);
      for (int life = 0; life <= KILLS; life++) {
        watched.start();
        for (int files = 10 + random.nextInt(10); files > 0; files--) {
          String event = watched.aws.event(watched.upload());
          Collections.nCopies((random.nextInt(4) + 1) / 2, event).forEach(watched.aws::send);
          Programs.pause(Duration.ofMillis(random.nextInt(600)));
        }
        if (life < KILLS) {
          watched.watcher().kill();
        }
      }
      Programs.pause(Duration.ofSeconds(15)); // For a listing, and the dead watcher's messages.
      scores.atMost(0, "faults: exit code after SIGTERM", watched.watcher().terminate());
      scores.atMost(0, "faults: messages left", watched.aws.depth());
      scores.atMost(
          0,
          "faults: rows lost or doubled after %d kills".formatted(KILLS),
          watched.lostOrDoubled());
    }
  }

  static void endurance(Scores scores) {
    try (Watched watched = new Watched()) {
      watched.start();
      watched.load(SAMPLE);
      double earlyHeap = watched.heapMegabytes();
      List<Double> times = watched.load(SYNCS - SAMPLE);
      double lateHeap = watched.heapMegabytes();
      double early = Scores.median(times.subList(0, SAMPLE));
      double late = Scores.median(watched.load(SAMPLE));
      scores.show("endurance: seconds a sync, after 20", early);
      // The first are slow while the JVM compiles, which would hide some growth.
      double warm = Scores.median(times.subList(180, 200));
      scores.show("endurance: seconds a sync, after 200", warm);
      scores.show("endurance: seconds a sync, after 1,000", late);
      scores.atMost(1.5, "endurance: time after 1,000 over time after 20", late / early);
      scores.show("endurance: time after 1,000 over time after 200", late / warm);
      scores.show("endurance: MB of heap after 20", earlyHeap);
      scores.atMost(1.5, "endurance: heap after 1,000 over heap after 20", lateHeap / earlyHeap);
      scores.atMost(0, "endurance: rows lost or doubled", watched.lostOrDoubled());
    }
  }
}
