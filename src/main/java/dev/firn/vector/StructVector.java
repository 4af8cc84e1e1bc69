package dev.firn.vector;

import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** A vector of structs or variants, with a vector for each field. */
public final class StructVector extends ValueVector {
  private final List<ValueVector> fields;
  private final Function<Object, Object[]> toFields;

  StructVector(
      Type.TypeID typeId,
      List<ValueVector> fields,
      int capacity,
      Function<Object, Object[]> toFields) {
    super(typeId, capacity);
    this.fields = fields;
    this.toFields = toFields;
  }

  @Override
  public List<ValueVector> children() {
    return fields;
  }

  /**
   * Sets a row to a struct, whose fields the caller then sets in the same row of {@link #children}.
   */
  public void putStruct(int row) {
    present[row] = true;
  }

  @Override
  public void put(int row, Object value) {
    putFields(row, toFields.apply(value));
  }

  public void putFields(int row, @Nullable Object[] values) {
    putStruct(row);
    for (int i = 0; i < values.length; i++) {
      Object field = values[i];
      if (field != null) {
        fields.get(i).put(row, field);
      }
    }
  }

  @Override
  void clear(int from, int to) {
    super.clear(from, to);
    fields.forEach(field -> field.clear(from, to));
  }

  @Override
  void reset() {
    super.reset();
    fields.forEach(ValueVector::reset);
  }

  @Override
  void grow(int capacity) {
    super.grow(capacity);
    fields.forEach(field -> field.grow(capacity));
  }

  @Override
  int bytesPerRow() {
    return Math.max(1, fields.stream().mapToInt(ValueVector::bytesPerRow).sum());
  }

  @Override
  long variableBytes() {
    long bytes = 0;
    for (ValueVector field : fields) {
      bytes += field.variableBytes();
    }
    return bytes;
  }
}
