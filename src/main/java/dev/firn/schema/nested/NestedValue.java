package dev.firn.schema.nested;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JSON value in memory, on its way into a struct, a list or a map. JSON's null is Java's. */
public sealed interface NestedValue {
  /** What the file says about a single value. */
  enum Form {
    /** Nothing, as for a CSV cell. */
    TEXT,
    /** A JSON string, which counts as a date or a timestamp if it spells one. */
    STRING,
    /** A string by its producer's schema, so that no other type is inferred from it. */
    VERBATIM,
    /** A number or a boolean. */
    SCALAR,
    /** A number that its producer stores as a decimal, so that every digit is significant. */
    DECIMAL
  }

  /** A value that is neither an object nor an array. A number has its digits as written. */
  record Leaf(Form form, String text) implements NestedValue {}

  /** An object, as parallel lists in the file's order. A key may occur more than once. */
  record Members(List<String> keys, List<@Nullable NestedValue> values) implements NestedValue {}

  /** An array. */
  record Items(List<@Nullable NestedValue> values) implements NestedValue {}
}
