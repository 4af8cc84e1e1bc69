package dev.firn.bench;

import dev.firn.testing.Exchange;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Holds up each download of one file until a second attempt asks for it too, and then lets the two
 * race.
 */
final class SoakStraggler implements SoakRun.Ambush {
  /** Less than the S3 client's time-out, whose retry would pass for a second attempt. */
  private static final int PATIENCE_SECONDS = 20;

  private final Random random;
  private final AtomicReference<String> file = new AtomicReference<>();
  private final AtomicReference<CompletableFuture<Void>> waiting = new AtomicReference<>();

  SoakStraggler(Random random) {
    this.random = random;
  }

  @Override
  public boolean takes(Exchange exchange) throws IOException {
    String target = exchange.request().target();
    if (!target.endsWith(".csv")
        || !target.equals(file.updateAndGet(chosen -> chosen == null ? target : chosen))) {
      return false;
    }
    CompletableFuture<Void> release = new CompletableFuture<>();
    CompletableFuture<Void> first = waiting.compareAndExchange(null, release);
    if (first != null) {
      first.completeOnTimeout(null, random.nextInt(1, 500), TimeUnit.MILLISECONDS);
      return true;
    }
    try {
      exchange.relay(release.completeOnTimeout(null, PATIENCE_SECONDS, TimeUnit.SECONDS)::join);
    } finally {
      waiting.set(null);
    }
    return true;
  }
}
