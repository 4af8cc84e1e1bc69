package dev.firn.bench;

import dev.firn.bench.Workload.Setting;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Compares firn with a stock Spark script, both under spark-submit on two cores. */
final class SubmitBench {
  private static final String FASTER = ": times as fast as the script";

  private final Map<String, Consumer<Scores>> parts = new LinkedHashMap<>();
  private final Sizes sizes;

  SubmitBench(Sizes sizes) {
    this.sizes = sizes;
    Input large = sizes.tenMillionRows();
    Workload copyOnWrite = sizes.repeated(new Workload(sizes.fiveMillionRows(), Setting.UPSERT));
    Workload mergeOnRead =
        sizes.repeated(new Workload(sizes.fiveMillionRows(), Setting.MERGE_ON_READ));
    require(3.2, "submit-first-load", new Workload(large));
    require(
        3,
        "submit-partitioned",
        new Workload(large.shaped(Input.Shape.ONE_MONTH), Setting.PARTITIONED));
    require(2, "submit-computed", new Workload(sizes.fiveMillionRows(), Setting.COMPUTED));
    require(2.2, "submit-wide", new Workload(sizes.wideRows()));
    require(1.2, "submit-upsert", copyOnWrite);
    parts.put(
        "submit-merge-on-read",
        scores -> {
          String part = "submit-merge-on-read";
          scores.atLeast(2, part + FASTER, speedUp(scores, part, mergeOnRead));
          scores.show(
              part + ": the same, if the script copies on write",
              Contestant.SUBMITTED_SCRIPT.seconds(copyOnWrite)
                  / Contestant.SUBMITTED_FIRN.seconds(mergeOnRead));
        });
    require(1, "submit-forty-rows", sizes.fortyRows());
    show("submit-existing", new Workload(large, Setting.EXISTING_TABLE));
    show("submit-small-files", new Workload(sizes.smallFiles(5000)));
  }

  Map<String, Consumer<Scores>> parts() {
    return parts;
  }

  private void require(double target, String part, Workload work) {
    parts.put(
        part,
        scores ->
            scores.atLeast(target, part + FASTER, speedUp(scores, part, sizes.repeated(work))));
  }

  private void show(String part, Workload work) {
    parts.put(part, scores -> scores.show(part + FASTER, speedUp(scores, part, work)));
  }

  /** Prints both times, and returns the script's time divided by firn's time. */
  private static double speedUp(Scores scores, String part, Workload work) {
    double firn = Contestant.SUBMITTED_FIRN.seconds(work);
    scores.show(part + ": seconds, firn", firn);
    double script = Contestant.SUBMITTED_SCRIPT.seconds(work);
    scores.show(part + ": seconds, the script", script);
    return script / firn;
  }
}
