package dev.firn.read;

import java.io.Serializable;

/**
 * Lets a task's writer tell the task's reader that no more rows are wanted, which Spark's API does
 * not offer. Spark serialises the factories of a task's reader and writer together, so the two
 * share one copy of this object. If they did not, the reader would merely read on.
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
