package dev.firn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Programs;
import java.util.concurrent.TimeUnit;

/** A process that has ended well, and the wall time from its start to its end. */
record Timed(double seconds, Programs.Output output) {
  /** The script on distant files can outlast the patience that tests have. */
  private static final int PATIENCE_MINUTES = 30;

  static Timed run(ProcessBuilder command) {
    long start = System.nanoTime();
    Programs.Output output =
        Programs.run(
            command,
            process ->
                Programs.unchecked(() -> process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES)));
    return new Timed((System.nanoTime() - start) / 1e9, output.expect(0));
  }

  /** The seconds of a sync, which must have seen and loaded so many files. */
  double ofSync(int listed, int loaded) {
    assertThat(output.stream(Input.STREAM))
        .containsEntry("files_listed", listed)
        .containsEntry("files_loaded", loaded);
    return seconds;
  }
}
