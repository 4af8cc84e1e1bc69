package dev.firn.read.task;

import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/**
 * Runs tasks that do not need Spark SQL, either on Spark's executors or on local threads. A task
 * that fails is retried a few times.
 */
public sealed interface TaskRunner permits LocalTaskRunner, SparkTaskRunner {
  /** The work that is done for each input. A task may be serialised and sent to executors. */
  interface Task<I, R> extends Serializable {
    R run(I input);

    /**
     * Closes whatever a deserialised copy of this task has opened on an executor. This method is
     * not called on the driver's instance.
     */
    default void release() {}
  }

  /**
   * Returns a runner that uses Spark's executors if the system property {@code spark.master} is
   * set, as it is by {@code spark-submit}, or if the session is a {@link GivenSession}. Otherwise
   * returns a runner that uses local threads, which saves the time of starting Spark.
   */
  static TaskRunner of(Supplier<SparkSession> spark) {
    return System.getProperty("spark.master") == null && !(spark instanceof GivenSession)
        ? new LocalTaskRunner()
        : new SparkTaskRunner(spark);
  }

  TaskCapacity capacity();

  /**
   * Runs the task once for each input, and waits for all the runs to finish.
   *
   * @param results is called on the driver with each result, one call at a time and in no
   *     particular order. It may receive some results even if this method then throws.
   */
  <I extends Serializable, R extends Serializable> void run(
      List<I> inputs, Task<I, R> task, Consumer<R> results);
}
