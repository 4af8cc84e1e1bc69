package dev.firn.write;

import static java.util.Objects.requireNonNull;

import dev.firn.catalog.ForwardingOperations;
import dev.firn.catalog.History;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Spark's write and the catalog. It lets a commit through only if every file was
 * read cleanly, and nothing but compactions has been committed since the pin.
 *
 * <p>It refuses with a {@link ValidationException}, on which Spark deletes the files it wrote. That
 * is safe, as the operations beneath have already ruled out that an earlier attempt landed.
 */
final class Gate extends ForwardingOperations {
  private final Pin pin;
  private final BooleanSupplier readCleanly;
  private BatchWriter.@Nullable Outcome outcome;
  private @Nullable Long snapshot;

  Gate(Pin pin, BooleanSupplier readCleanly) {
    super(pin.table().operations());
    this.pin = pin;
    this.readCleanly = readCleanly;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    if (!readCleanly.getAsBoolean()) {
      throw refuse(BatchWriter.Outcome.UNCLEAN);
    }
    if (!pin.isStill(base)) {
      throw refuse(BatchWriter.Outcome.OVERTAKEN);
    }
    // The catalog takes this only while base is still the head, which closes the gap.
    delegate.commit(base, updated);
    outcome = BatchWriter.Outcome.LANDED;
    snapshot = History.head(updated);
  }

  private ValidationException refuse(BatchWriter.Outcome why) {
    outcome = why;
    return new ValidationException("firn's gate refused the batch: %s", why);
  }

  /** The one that has landed. */
  long snapshot() {
    return requireNonNull(snapshot);
  }

  /** Empty if the write failed before the gate, or nobody knows what came of the commit. */
  Optional<BatchWriter.Outcome> outcome() {
    return Optional.ofNullable(outcome);
  }
}
