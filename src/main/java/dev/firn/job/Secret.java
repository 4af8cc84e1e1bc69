package dev.firn.job;

import java.io.Serial;
import java.io.Serializable;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A password, key or token. It prints as stars, and is read afresh each time it is needed. */
public final class Secret implements Serializable {
  private static final String MASK = "****";

  // Masking something shorter would garble ordinary words.
  private static final int MIN_MASKED_LENGTH = 6;
  private static final Set<String> REVEALED = ConcurrentHashMap.newKeySet();

  private final transient Supplier<String> source;

  public Secret(Supplier<String> source) {
    this.source = source;
  }

  public static Secret of(String value) {
    return new Secret(() -> value);
  }

  public String reveal() {
    String value = source.get();
    protect(value);
    return value;
  }

  /** Has {@link #redact} mask this value from now on. */
  public static void protect(String value) {
    if (value.length() >= MIN_MASKED_LENGTH) {
      REVEALED.add(value);
    }
  }

  /** Masks every secret in use, since a server or a library may repeat one in its error. */
  public static String redact(String text) {
    String redacted = text;
    for (String secret : REVEALED) {
      redacted = redacted.replace(secret, MASK);
    }
    return redacted;
  }

  @Override
  public String toString() {
    return MASK;
  }

  /** Executors have neither the driver's environment nor its files, so they get the value. */
  @Serial
  private Object writeReplace() {
    return new InTransit(reveal());
  }

  private record InTransit(String value) implements Serializable {
    @Serial
    private Object readResolve() {
      return of(value);
    }
  }
}
