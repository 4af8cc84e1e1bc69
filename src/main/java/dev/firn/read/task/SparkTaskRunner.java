package dev.firn.read.task;

import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.Memory;
import dev.firn.util.JavaSerialization;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.collection.Iterator;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractFunction2;
import scala.runtime.BoxedUnit;

/** Runs the tasks as one Spark job, with one partition for each input. */
record SparkTaskRunner(Supplier<SparkSession> spark) implements TaskRunner {
  @Override
  public TaskCapacity capacity() {
    return TaskCapacity.of(spark.get().sparkContext().getConf());
  }

  @Override
  public <I extends Serializable, R extends Serializable> void run(
      List<I> inputs, Task<I, R> task, Consumer<R> results) {
    var context = JavaSparkContext.fromSparkContext(spark.get().sparkContext());
    var partitions =
        context.parallelize(
            inputs.stream().map(JavaSerialization::toBytes).toList(), inputs.size());
    ClassTag<byte[]> bytes = ClassTag.apply(byte[].class);
    try {
      // Spark delivers exactly one result for each task, however many attempts it made.
      context.sc().runJob(partitions.rdd(), new OnExecutor<>(task), new OnDriver<>(results), bytes);
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw Failure.unchecked(e);
    }
  }

  /**
   * Runs one task on an executor, and returns the serialised result. For a linkage error, it
   * returns a serialised {@link Failure} instead.
   */
  private static final class OnExecutor<I, R extends Serializable>
      extends AbstractFunction1<Iterator<byte[]>, byte[]> implements Serializable {
    private final Task<I, R> task;

    OnExecutor(Task<I, R> task) {
      this.task = task;
    }

    @Override
    public byte[] apply(Iterator<byte[]> input) {
      try {
        return JavaSerialization.toBytes(task.run(JavaSerialization.fromBytes(input.next())));
      } catch (RuntimeException | LinkageError e) {
        if (!Failure.has(e, LinkageError.class) || Memory.isOutOfMemory(e)) {
          throw e;
        }
        // A linkage error is returned instead of thrown, because Spark would retry the task to
        // no effect. The Failure is created here so that it names the executor's library versions.
        return JavaSerialization.toBytes(Failure.of(e));
      } finally {
        task.release();
      }
    }
  }

  /**
   * Receives each task's result on the driver, and throws the result if it is a {@link Failure}.
   */
  private static final class OnDriver<R> extends AbstractFunction2<Object, byte[], BoxedUnit> {
    private final Consumer<R> results;

    OnDriver(Consumer<R> results) {
      this.results = results;
    }

    @Override
    @SuppressWarnings("unchecked") // Any value other than a Failure is the task's result.
    public BoxedUnit apply(Object partition, byte[] result) {
      Object value = JavaSerialization.fromBytes(result);
      if (value instanceof Failure failure) {
        throw failure;
      }
      results.accept((R) value);
      return BoxedUnit.UNIT;
    }
  }
}
