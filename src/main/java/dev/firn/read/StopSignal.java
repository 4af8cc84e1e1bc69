package dev.firn.read;

import java.io.Serializable;

/**
 * Lets a task's writer tell the task's reader that no more rows are wanted, for which Spark has no
 * way. Spark sends a task its reader's and its writer's factories in one piece, so the two share a
 * copy of this object. If they did not, the reader would merely read on.
 */
public final class StopSignal implements Serializable {
  private transient boolean raised;

  public void raise() {
    raised = true;
  }

  boolean isRaised() {
    return raised;
  }
}
