package dev.firn.write.parquet;

import dev.firn.vector.ListVector;
import dev.firn.vector.ValueVector;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Splits the values of a struct, list or map into the values of its primitive columns, with the
 * repetition and definition levels from which a reader puts them together again.
 *
 * @param chunks the chunks of all the primitive columns at or below this field
 * @param depth the number of lists and maps around this field
 */
record NestedColumn(
    NestedField field, List<NestedColumn> children, List<ColumnChunk> chunks, int depth) {
  /**
   * Builds the tree for a field, taking its primitive columns' chunks from {@code remaining} in
   * their order.
   */
  static NestedColumn of(NestedField field, Iterator<ColumnChunk> remaining, int depth) {
    if (field.type().isPrimitiveType()) {
      return new NestedColumn(field, List.of(), List.of(remaining.next()), depth);
    }
    List<NestedColumn> children = new ArrayList<>();
    for (NestedField child : field.type().asNestedType().fields()) {
      children.add(of(child, remaining, field.type().isStructType() ? depth : depth + 1));
    }
    return new NestedColumn(
        field, children, children.stream().flatMap(child -> child.chunks.stream()).toList(), depth);
  }

  /**
   * Adds one row of a vector.
   *
   * @param definition the number of optional and repeated fields above this one, all of which are
   *     present
   */
  void add(ValueVector vector, int row, int repetition, int definition) {
    if (vector.isNull(row)) {
      if (field.isRequired()) {
        throw new IllegalArgumentException(
            "The required field %s has a null".formatted(field.name()));
      }
      addNulls(repetition, definition);
      return;
    }
    int defined = field.isOptional() ? definition + 1 : definition;
    if (children.isEmpty()) {
      chunks.get(0).addValue(vector, row, repetition);
    } else if (!(vector instanceof ListVector list)) {
      addChildren(vector, row, repetition, defined);
    } else if (list.length(row) == 0) {
      addNulls(repetition, defined);
    } else {
      for (int i = 0; i < list.length(row); i++) {
        addChildren(list, list.start(row) + i, i == 0 ? repetition : depth + 1, defined + 1);
      }
    }
  }

  private void addChildren(ValueVector vector, int row, int repetition, int definition) {
    for (int i = 0; i < children.size(); i++) {
      children.get(i).add(vector.children().get(i), row, repetition, definition);
    }
  }

  private void addNulls(int repetition, int definition) {
    for (ColumnChunk chunk : chunks) {
      chunk.addNull(repetition, definition);
    }
  }
}
