package dev.firn.bench;

import java.util.List;
import java.util.Locale;

/** Prints figures, and holds them to their targets. */
final class Scores {
  private final boolean judged;
  private boolean allMet = true;

  /** The figures of a trial are not judged, as the targets are for the full sizes. */
  Scores(boolean judged) {
    this.judged = judged;
  }

  void show(String what, double figure) {
    System.out.printf(Locale.ROOT, "%-64s %9.2f%n", what, figure);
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
    String verdict = met ? "met" : "MISSED";
    System.out.printf(
        Locale.ROOT, "%-64s %9.2f  %s (%s)%n", what, figure, judged ? verdict : "trial", target);
  }

  boolean allMet() {
    return allMet;
  }

  static double median(List<Double> figures) {
    List<Double> sorted = figures.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
