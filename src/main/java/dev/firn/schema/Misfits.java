package dev.firn.schema;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of the values that one column of a file cannot hold: widen, rescue or hold.
 */
final class Misfits {
  private final String column;
  private final Target target;
  private final boolean mayChange;
  private final boolean mayRescue;
  private @Nullable Fault blamed;
  private boolean widenable = true;
  private @Nullable Fault firstRescued;

  Misfits(String column, Target target) {
    this.column = column;
    this.target = target;
    this.mayChange =
        !target.rules().types().containsKey(column) && target.whyFrozen(column).isEmpty();
    // A column that only formulas see may be one that the job keeps out of the table on purpose.
    this.mayRescue = target.rules().tolerance().rescues() && !target.isHidden(column);
  }

  /**
   * Returns whether the value is to be rescued. Otherwise the file cannot load as the table is.
   *
   * @param type null if the table may not gain the column
   */
  boolean add(Literal value, @Nullable Type type, long line) {
    boolean takes =
        type != null && mayChange && Widening.mayTake(type, value.kind(), target.rules());
    return add(
        takes,
        () ->
            type == null
                ? MisfitAdvice.shutOut(column, line)
                : new MisfitAdvice(column, type, target).explain(value, line));
  }

  /** The same, for a value that is at odds with what its own file declares. */
  boolean addFault(Fault fault) {
    return add(false, () -> fault);
  }

  private boolean add(boolean widerTypeMayTake, Supplier<Fault> fault) {
    if (mayRescue && !widerTypeMayTake) {
      firstRescued = firstRescued == null ? fault.get() : firstRescued;
      return true;
    }
    if (blamed == null || (widenable && !widerTypeMayTake)) {
      blamed = fault.get();
    }
    widenable &= widerTypeMayTake;
    return false;
  }

  @Nullable Fault blamed() {
    return blamed;
  }

  boolean isWidenable() {
    return widenable;
  }

  /** Whether the file is held whatever else comes. */
  boolean isHopeless() {
    return !widenable;
  }

  Fault firstRescued() {
    return requireNonNull(firstRescued);
  }
}
