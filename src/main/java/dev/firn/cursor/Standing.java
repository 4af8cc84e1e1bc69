package dev.firn.cursor;

import dev.firn.schema.Fault;

/** Where a listed file stands. File times play no part, so late and same-second files are found. */
public sealed interface Standing {
  /** There is nothing to do, for one of these reasons. */
  enum Done implements Standing {
    LOADED,
    EMPTY,
    /** Another version is loaded, and the stream keeps that. */
    SKIPPED,
    UNLOADED
  }

  record Held(Fault fault) implements Standing {}

  record Pending() implements Standing {}
}
