package dev.firn.sync;

import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * A run on a thread of its own, which moves only when it is told to, from one pause to the next.
 */
final class Actor {
  private final Semaphore turn = new Semaphore(0);
  private final Semaphore paused = new Semaphore(0);
  private volatile boolean doomed;
  private volatile boolean over;
  private volatile Throwable thrown;

  Actor(Consumer<Runnable> work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                awaitTurn();
                work.accept(
                    () -> {
                      paused.release();
                      awaitTurn();
                    });
              } catch (Death killed) {
                // As it was told to.
              } catch (RuntimeException | Error e) {
                thrown = e;
              }
              over = true;
              paused.release();
            });
    thread.setDaemon(true);
    thread.start();
  }

  private void awaitTurn() {
    turn.acquireUninterruptibly();
    if (doomed) {
      throw new Death();
    }
  }

  /** Returns whether it has ended. */
  boolean step() {
    turn.release();
    paused.acquireUninterruptibly();
    if (thrown != null) {
      throw new IllegalStateException(thrown);
    }
    return over;
  }

  /** After a failure, whatever state it is in. */
  void abandon() {
    doomed = true;
    turn.release();
  }

  void kill() {
    doomed = true;
    step();
  }
}
