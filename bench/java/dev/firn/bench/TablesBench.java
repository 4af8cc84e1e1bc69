package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;

/** Measures what checks add to a load, and what it takes to compare a table with its files. */
record TablesBench(Sizes sizes) {

  void checks(Scores scores) {
    checks(scores, "checks: spark-submit", Contestant.SUBMITTED_FIRN);
    checks(scores, "checks: ./firn", Contestant.FIRN);
  }

  private void checks(Scores scores, String part, Contestant firn) {
    Input input = sizes.tenMillionRows();
    double plain = firn.seconds(sizes.repeated(new Workload(input)));
    scores.show(part + ", seconds without", plain);
    double checked = firn.seconds(sizes.repeated(new Workload(input, Workload.Setting.CHECKED)));
    scores.show(part + ", seconds with three", checked);
    scores.atMost(1.2, part + ", the second time over the first", checked / plain);
  }

  void verify(Scores scores) {
    Input input = sizes.tenMillionRows();
    measure(scores, "verify: spark-submit", input, true, List.of());
    measure(scores, "verify: ./firn", input, false, List.of());
  }

  void verifyUpsert(Scores scores) {
    measure(
        scores,
        "verify-upsert: spark-submit",
        sizes.fiveMillionRows(),
        true,
        Workload.Setting.UPSERT.firnsOptions);
  }

  void verifyMoreRows(Scores scores) {
    Input base = sizes.tenMillionRows();
    double small = measure(scores, "verify-more-rows: the base", base, true, List.of());
    double large =
        measure(scores, "verify-more-rows: ten times", base.withCopies(10), true, List.of());
    scores.atMost(11, "verify-more-rows: the second verify over the first", large / small);
  }

  /** Loads the input, and returns the seconds that verifying its values takes in the same heap. */
  private static double measure(
      Scores scores, String part, Input input, boolean submitted, List<String> options) {
    try (Warehouse warehouse = Warehouse.local()) {
      Path folder = InputFiles.folder(input);
      InputLocation source = InputLocation.local(folder);
      InputFiles.cache(folder);
      TimedRun load =
          TimedRun.run(CommandLines.firn(submitted, source, warehouse, options, "sync"));
      scores.show(part + ", seconds to load", load.seconds());
      InputFiles.cache(folder);
      TimedRun verify =
          TimedRun.run(
              CommandLines.firn(submitted, source, warehouse, options, "verify", "--values"));
      assertThat(verify.output().stream(Input.STREAM))
          .containsEntry("values_compared", true)
          .containsEntry("rows", input.files() * input.copies() * input.rows());
      scores.show(part + ", seconds to verify", verify.seconds());
      scores.atMost(2, part + ", verify over load", verify.seconds() / load.seconds());
      return verify.seconds();
    }
  }
}
