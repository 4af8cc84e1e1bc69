package dev.firn.bench;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The faults that have really happened. */
final class SoakTally {
  private final Map<SoakFault, Long> counts = new ConcurrentHashMap<>();

  void add(SoakFault fault, long times) {
    counts.merge(fault, times, Long::sum);
  }

  /** For a kind that is counted from its traces. */
  void set(SoakFault fault, long times) {
    counts.put(fault, times);
  }

  boolean hasEveryKind() {
    return Stream.of(SoakFault.values()).allMatch(fault -> of(fault) > 0);
  }

  long of(SoakFault fault) {
    return counts.getOrDefault(fault, 0L);
  }

  long kills() {
    return sum(SoakFault::isKill);
  }

  long total() {
    return sum(fault -> true);
  }

  private long sum(Predicate<SoakFault> counted) {
    return Stream.of(SoakFault.values()).filter(counted).mapToLong(this::of).sum();
  }
}
