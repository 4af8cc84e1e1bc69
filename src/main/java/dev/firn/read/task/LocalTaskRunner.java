package dev.firn.read.task;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.Memory;
import dev.firn.util.DaemonThreads;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs tasks on threads of this JVM, without Spark. As many tasks run at once as the JVM's cores
 * and heap allow.
 */
public final class LocalTaskRunner implements TaskRunner {
  private static final int CORES = Memory.tasksAtOnce();

  /**
   * Limits the tasks of all streams together. Several streams load at the same time, and running
   * more tasks than there are cores would only use more memory.
   */
  private static final Semaphore FREE_CORES = new Semaphore(CORES, true);

  private static final RetryPolicy<Object> RETRY_POLICY =
      RetryPolicy.builder()
          .handleIf(
              thrown ->
                  thrown instanceof Exception
                      && !Failure.of(thrown).isUserError()
                      && !Thread.currentThread().isInterrupted())
          .withMaxAttempts(3)
          .build();

  /**
   * A blocking call that returns the result of work on another thread, such as {@code Future.get}.
   */
  public interface Wait<T> {
    T get() throws ExecutionException, InterruptedException;
  }

  /**
   * Waits for work on another thread, and returns its result. If that thread threw an unchecked
   * exception, the exception is rethrown unwrapped. Any other error, or an interrupt, is thrown as
   * a {@link Failure}.
   */
  public static <T> T await(Wait<T> wait) {
    try {
      return wait.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException unchecked ? unchecked : Failure.of(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.of(e);
    }
  }

  @Override
  public TaskCapacity capacity() {
    return TaskCapacity.ofThisJvm();
  }

  @Override
  public <I extends Serializable, R extends Serializable> void run(
      List<I> inputs, Task<I, R> task, Consumer<R> results) {
    ExecutorService threads = Executors.newFixedThreadPool(CORES, new DaemonThreads("firn-task"));
    CompletionService<R> completed = new ExecutorCompletionService<>(threads);
    try {
      inputs.forEach(input -> completed.submit(() -> runOne(input, task, results)));
      for (int i = 0; i < inputs.size(); i++) {
        await(() -> completed.take().get());
      }
    } finally {
      stop(threads);
    }
  }

  /**
   * Runs one task and delivers its result. A task that runs out of memory is run again while no
   * other task is running, so that it has the whole heap.
   */
  private <I, R> R runOne(I input, Task<I, R> task, Consumer<R> results)
      throws InterruptedException {
    R result;
    try {
      result = runOn(1, input, task);
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!Memory.isOutOfMemory(e)) {
        throw e;
      }
      result = runOn(CORES, input, task);
    }
    synchronized (this) {
      results.accept(result);
    }
    return result;
  }

  private static <I, R> R runOn(int cores, I input, Task<I, R> task) throws InterruptedException {
    FREE_CORES.acquire(cores);
    try {
      return Failsafe.with(RETRY_POLICY).get(() -> task.run(input));
    } finally {
      FREE_CORES.release(cores);
    }
  }

  /**
   * Interrupts the tasks that are still running, and waits up to a minute so that they can delete
   * the files that they have written.
   */
  private static void stop(ExecutorService threads) {
    threads.shutdownNow();
    try {
      threads.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
