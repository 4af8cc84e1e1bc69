package dev.firn.bench;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;

import dev.firn.testing.Build;
import dev.firn.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/**
 * Prints the benchmark's figures, and checks them against their targets. Each figure is also added
 * to a file at once, so a run that is stopped keeps what it has measured.
 */
final class Scores {
  private final boolean judged;
  private boolean allMet = true;

  /**
   * Creates empty scores. {@code judged} is false for a --trial run, in which a missed target is
   * not a failure because the targets apply to the full sizes.
   */
  Scores(boolean judged) {
    this.judged = judged;
  }

  void show(String what, double figure) {
    report(what, figure, "");
  }

  void atMost(double target, String what, double figure) {
    judge(what, figure, figure <= target, "at most " + target);
  }

  void atLeast(double target, String what, double figure) {
    judge(what, figure, figure >= target, "at least " + target);
  }

  void exactly(long target, String what, double figure) {
    judge(what, figure, figure == target, "exactly " + target);
  }

  private void judge(String what, double figure, boolean met, String target) {
    allMet &= met || !judged;
    String result = met ? "met" : "MISSED";
    report(what, figure, "  %s (%s)".formatted(judged ? result : "trial", target));
  }

  private void report(String what, double figure, String verdict) {
    String line = String.format(Locale.ROOT, "%-64s %9.2f%s%n", what, figure, verdict);
    System.out.print(line);
    Path file = Build.folder().resolve(judged ? "figures.txt" : "trial-figures.txt");
    String dated = Instant.now().truncatedTo(ChronoUnit.SECONDS) + "  " + line;
    Programs.unchecked(() -> Files.writeString(file, dated, CREATE, APPEND, SYNC));
  }

  boolean allMet() {
    return allMet;
  }

  static double median(List<Double> figures) {
    List<Double> sorted = figures.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
