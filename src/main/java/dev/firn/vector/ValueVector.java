package dev.firn.vector;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;

/** The values of one column in a {@link RowBatch}. A row is null until it is given a value. */
public abstract sealed class ValueVector permits LongVector, BytesVector, StructVector, ListVector {
  private final Type.TypeID typeId;
  boolean[] present;

  ValueVector(Type.TypeID typeId, int capacity) {
    this.typeId = typeId;
    this.present = new boolean[capacity];
  }

  /**
   * Returns an empty vector for a type.
   *
   * @param variants turns a variant's JSON text into its two binary fields, the value and the
   *     metadata
   */
  static ValueVector of(Type type, int capacity, Function<String, Object[]> variants) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DATE, TIMESTAMP ->
          new LongVector(type.typeId(), capacity);
      case DECIMAL -> new DecimalVector((DecimalType) type, capacity);
      case STRUCT ->
          new StructVector(
              type.typeId(),
              fieldsOf(type, capacity, variants),
              capacity,
              value -> (Object[]) value);
      case LIST, MAP -> new ListVector(type.typeId(), fieldsOf(type, capacity, variants), capacity);
      case VARIANT ->
          new StructVector(
              type.typeId(),
              List.of(
                  of(BinaryType.get(), capacity, variants),
                  of(BinaryType.get(), capacity, variants)),
              capacity,
              json -> variants.apply((String) json));
      default -> new BytesVector(type.typeId(), capacity);
    };
  }

  private static List<ValueVector> fieldsOf(
      Type nested, int capacity, Function<String, Object[]> variants) {
    return nested.asNestedType().fields().stream()
        .map(NestedField::type)
        .map(type -> of(type, capacity, variants))
        .toList();
  }

  public final Type.TypeID typeId() {
    return typeId;
  }

  public final boolean isNull(int row) {
    return !present[row];
  }

  /**
   * Sets a row to a value of the class that firn's converters return for the vector's type, such as
   * an Integer of days for a date, or an array for a struct.
   */
  public abstract void put(int row, Object value);

  /**
   * Returns a row's value as {@link #put} takes it. Only vectors of primitive types support this.
   */
  public Object get(int row) {
    throw new UnsupportedOperationException(typeId + " is nested");
  }

  /** Returns the vectors of a struct's fields, a list's elements, or a map's keys and values. */
  public List<ValueVector> children() {
    return List.of();
  }

  /** Gives every row the value of the first. Only vectors of strings and of longs support this. */
  void repeatFirst() {
    throw new UnsupportedOperationException(typeId + " cannot be constant");
  }

  /** Makes the rows from {@code from} up to {@code to} null. */
  void clear(int from, int to) {
    Arrays.fill(present, from, to, false);
  }

  /** Makes every row null, and frees the space that their values took. */
  void reset() {
    Arrays.fill(present, false);
  }

  void grow(int capacity) {
    present = Arrays.copyOf(present, capacity);
  }

  /** Returns roughly how many bytes a row takes, even a null one, apart from text and items. */
  int bytesPerRow() {
    return Long.BYTES;
  }

  /** Returns how many bytes of text, binary and list items were added since the last reset. */
  long variableBytes() {
    return 0;
  }
}
