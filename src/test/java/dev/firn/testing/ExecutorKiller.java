package dev.firn.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import scala.Function1;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * A Spark session extension that kills the executors of a local-cluster, which are the driver's
 * child processes. It waits until a given number of streams are each about to write rows that are
 * cached on the executors or copied from a data file, appends a row to a source file, and then
 * kills the executors. It is a single class so that it can be put on the driver's class path on its
 * own.
 */
public final class ExecutorKiller extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  public static final String STREAMS = "killer.streams";
  public static final String FILE = "killer.file";
  public static final String ADDED_ROW = "99,added";

  private final Set<Thread> arrived = ConcurrentHashMap.newKeySet();
  private final Phaser together = new Phaser(Integer.getInteger(STREAMS));
  private boolean done;

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Function1<LogicalPlan, BoxedUnit> check = this::check;
    extensions.injectCheckRule(session -> check);
    return BoxedUnit.UNIT;
  }

  private BoxedUnit check(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && Stream.of("LogicalRDD", "_pos#").anyMatch(write.query().toString()::contains)
        && together.getPhase() == 0
        && arrived.add(Thread.currentThread())) {
      together.arriveAndAwaitAdvance();
      killExecutors();
    }
    return BoxedUnit.UNIT;
  }

  private synchronized void killExecutors() {
    if (done) {
      return;
    }
    done = true;
    try {
      Files.writeString(
          Path.of(System.getProperty(FILE)), ADDED_ROW + "\n", StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (ProcessHandle executor : ProcessHandle.current().children().toList()) {
      executor.destroyForcibly();
      executor.onExit().join();
    }
  }
}
