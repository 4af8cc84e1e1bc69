package dev.firn.job;

import static java.util.Objects.requireNonNull;

import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A failure that firn can explain. Its message names the place, the cause and the fix. */
public final class Failure extends RuntimeException {
  private final boolean needsPerson;

  private Failure(boolean needsPerson, String message, @Nullable Throwable cause) {
    super(Secret.redact(message), cause);
    this.needsPerson = needsPerson;
  }

  /** Running again will not help until someone mends a setting, a credential or a permission. */
  public static Failure needsPerson(String message) {
    return new Failure(true, message, null);
  }

  public static Failure needsPerson(String message, Throwable cause) {
    return new Failure(true, message, cause);
  }

  /** Storage or the catalog failed, and may not the next time. */
  public static Failure passing(String message) {
    return new Failure(false, message, null);
  }

  public static Failure passing(String message, Throwable cause) {
    return new Failure(false, message, cause);
  }

  public boolean needsPerson() {
    return needsPerson;
  }

  /** The explained failure that Spark or a library has wrapped, or else one made from the cause. */
  public static Failure of(Throwable thrown) {
    Failure explained = ExceptionUtils.throwableOfType(thrown, Failure.class);
    return explained != null
        ? explained
        : passing(
            rootMessage(thrown) + ". Running again is safe; --verbose shows the details.", thrown);
  }

  /** For what Scala throws without declaring it. An unchecked exception keeps its type. */
  public static RuntimeException unchecked(Exception thrown) {
    return thrown instanceof RuntimeException same ? same : new IllegalStateException(thrown);
  }

  /** Whether an exception, or any cause of it, is of this type. */
  public static boolean has(Throwable thrown, Class<? extends Throwable> type) {
    return ExceptionUtils.indexOfType(thrown, type) >= 0;
  }

  /** The first line of the innermost cause. */
  public static String rootMessage(Throwable thrown) {
    return StringUtils.stripEnd(
        ExceptionUtils.getRootCauseMessage(thrown).lines().findFirst().orElse(""), ".: ");
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
