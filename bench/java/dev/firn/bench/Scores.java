package dev.firn.bench;

import java.util.List;
import java.util.Locale;

/** Prints figures, and holds them to their targets. */
final class Scores {
  private boolean allMet = true;

  void show(String what, double figure) {
    System.out.printf(Locale.ROOT, "%-64s %9.2f%n", what, figure);
  }

  void atMost(double target, String what, double figure) {
    allMet &= figure <= target;
    System.out.printf(
        Locale.ROOT,
        "%-64s %9.2f  %s (at most %s)%n",
        what,
        figure,
        figure <= target ? "met" : "MISSED",
        target);
  }

  boolean allMet() {
    return allMet;
  }

  static double median(List<Double> figures) {
    List<Double> sorted = figures.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
