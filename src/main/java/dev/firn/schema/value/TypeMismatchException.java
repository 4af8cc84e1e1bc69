package dev.firn.schema.value;

import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Thrown for a value that its column's type cannot hold unchanged. The exception has no stack
 * trace, because it may be thrown for every value of a column.
 */
public final class TypeMismatchException extends RuntimeException {
  private final String value;
  private final String path;
  private final @Nullable Type fieldType;

  public TypeMismatchException(String value) {
    this(value, "", null);
  }

  TypeMismatchException(String value, String path, @Nullable Type fieldType) {
    super(null, null, false, false);
    this.value = value;
    this.path = path;
    this.fieldType = fieldType;
  }

  /** Returns the value that does not fit, as text. */
  public String value() {
    return value;
  }

  /** Returns the value's place in its column, such as {@code [].price}; empty for a whole value. */
  public String path() {
    return path;
  }

  /** Returns the type at a {@link #path} that is not empty, or null if there is no such field. */
  public @Nullable Type fieldType() {
    return fieldType;
  }
}
