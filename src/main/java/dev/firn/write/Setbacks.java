package dev.firn.write;

import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
import dev.failsafe.function.CheckedPredicate;
import dev.firn.job.Failure;
import java.time.Duration;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** How often, and how soon, a step is taken again after a lost race or a lost reply. */
public final class Setbacks {
  public static final int MOST = 8;

  private Setbacks() {}

  public static boolean isLostCommit(Throwable thrown) {
    return Failure.has(thrown, CommitFailedException.class)
        || Failure.has(thrown, CommitStateUnknownException.class);
  }

  public static RetryPolicyBuilder<Boolean> policy(CheckedPredicate<Throwable> isSetback) {
    return RetryPolicy.<Boolean>builder()
        .handleIf(isSetback)
        .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(10))
        .withJitter(0.5)
        .withMaxRetries(MOST);
  }
}
