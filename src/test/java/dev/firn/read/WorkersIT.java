package dev.firn.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.cli.InProcess;
import dev.firn.job.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Both kinds of workers keep the same promises. */
class WorkersIT {
  private static final Map<String, Integer> ATTEMPTS = new ConcurrentHashMap<>();

  /** Fails as many times as its input says. */
  private record Flaky(UUID job) implements Workers.Task<Integer, Integer> {
    @Override
    public Integer run(Integer failures) {
      if (ATTEMPTS.merge(job + " " + failures, 1, Integer::sum) <= failures) {
        throw Failure.passing("The store is busy.");
      }
      return failures;
    }

    @Override
    public void release() {}
  }

  static Stream<Workers> workers() {
    return Stream.of(new OwnThreads(), new SparkExecutors(InProcess.spark()));
  }

  @ParameterizedTest
  @MethodSource("workers")
  void eachTaskGivesOneResultWithinThreeTries(Workers workers) {
    List<Integer> results = new ArrayList<>();
    workers.run(List.of(0, 1, 2), new Flaky(UUID.randomUUID()), results::add);
    assertThat(results).containsExactlyInAnyOrder(0, 1, 2);

    assertThatThrownBy(() -> workers.run(List.of(3), new Flaky(UUID.randomUUID()), results::add))
        .satisfies(thrown -> assertThat(Failure.of(thrown)).hasMessage("The store is busy."));
  }
}
