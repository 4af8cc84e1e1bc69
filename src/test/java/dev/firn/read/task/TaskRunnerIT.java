package dev.firn.read.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.cli.InProcess;
import dev.firn.diagnostics.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that the local runner and the Spark runner keep the same contract. */
class TaskRunnerIT {
  private static final Map<String, Integer> ATTEMPTS = new ConcurrentHashMap<>();

  /** Fails as many times as its input says. */
  private record Flaky(UUID job) implements TaskRunner.Task<Integer, Integer> {
    @Override
    public Integer run(Integer failures) {
      if (ATTEMPTS.merge(job + " " + failures, 1, Integer::sum) <= failures) {
        throw Failure.retryable("The store is busy.");
      }
      return failures;
    }
  }

  /** Throws an error, as many times as its input says. */
  private record Broken(UUID job, Error error) implements TaskRunner.Task<Integer, Integer> {
    @Override
    public Integer run(Integer failures) {
      if (ATTEMPTS.merge(job.toString(), 1, Integer::sum) <= failures) {
        throw error;
      }
      return failures;
    }
  }

  @ParameterizedTest
  @MethodSource("runners")
  void aTaskThatRunsOutOfMemoryIsTriedAgainAndThenExplained(TaskRunner runner) {
    List<Integer> results = new ArrayList<>();
    runner.run(List.of(1), new Broken(UUID.randomUUID(), new OutOfMemoryError()), results::add);
    assertThat(results).containsExactly(1);

    Broken always = new Broken(UUID.randomUUID(), new OutOfMemoryError());
    assertThatThrownBy(() -> runner.run(List.of(9), always, results::add))
        .satisfies(thrown -> assertThat(Failure.of(thrown)).hasMessageContaining("out of memory"));
  }

  @ParameterizedTest
  @MethodSource("runners")
  void aLinkageErrorInATaskIsAUserErrorAndIsNotRetried(TaskRunner runner) {
    Broken task = new Broken(UUID.randomUUID(), new NoSuchMethodError("retryStrategy"));

    assertThatThrownBy(() -> runner.run(List.of(9), task, result -> {}))
        .satisfies(
            thrown ->
                assertThat(Failure.of(thrown))
                    .matches(Failure::isUserError)
                    .hasMessageContainingAll("NoSuchMethodError: retryStrategy", "AWS SDK 2."));
    assertThat(ATTEMPTS).containsEntry(task.job().toString(), 1);
  }

  static Stream<TaskRunner> runners() {
    return Stream.of(new LocalTaskRunner(), new SparkTaskRunner(InProcess.spark()));
  }

  @ParameterizedTest
  @MethodSource("runners")
  void eachTaskReturnsOneResultWithinThreeAttempts(TaskRunner runner) {
    List<Integer> results = new ArrayList<>();
    runner.run(List.of(0, 1, 2), new Flaky(UUID.randomUUID()), results::add);
    assertThat(results).containsExactlyInAnyOrder(0, 1, 2);

    assertThatThrownBy(() -> runner.run(List.of(3), new Flaky(UUID.randomUUID()), results::add))
        .satisfies(thrown -> assertThat(Failure.of(thrown)).hasMessage("The store is busy."));
  }
}
