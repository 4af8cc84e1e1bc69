package dev.firn.read;

import dev.firn.vector.ListVector;
import dev.firn.vector.ValueVector;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a null in the required fields inside one struct, list or map. Only a table that another
 * engine created has such fields. A writer would refuse the null too, but could not name its file.
 *
 * @param path the names from the table's column down to this field, joined by dots
 * @param children the fields directly inside this one that are required, or contain one that is
 */
record RequiredFields(
    String path, boolean required, ValueVector vector, List<RequiredFields> children) {
  /** Returns the checks for those of a table's columns that contain a required field. */
  static List<RequiredFields> inside(List<NestedField> columns, List<ValueVector> vectors) {
    List<RequiredFields> checks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      NestedField column = columns.get(i);
      checks.add(of(column.name(), false, column.type(), vectors.get(i)));
    }
    return checks.stream().filter(RequiredFields::canFail).toList();
  }

  private static RequiredFields of(String path, boolean required, Type type, ValueVector vector) {
    List<NestedField> fields = type.isNestedType() ? type.asNestedType().fields() : List.of();
    List<RequiredFields> children = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      NestedField field = fields.get(i);
      // Every map's key is required, and the formats have already checked it.
      boolean isChecked = field.isRequired() && !(type.isMapType() && i == 0);
      children.add(
          of(path + "." + field.name(), isChecked, field.type(), vector.children().get(i)));
    }
    children.removeIf(child -> !child.canFail());
    return new RequiredFields(path, required, vector, children);
  }

  private boolean canFail() {
    return required || !children.isEmpty();
  }

  /** Returns the path of a required field that is null in this row, or null if there is none. */
  @Nullable String findNull(int row) {
    if (vector.isNull(row)) {
      return required ? path : null;
    }
    int first = vector instanceof ListVector list ? list.start(row) : row;
    int count = vector instanceof ListVector list ? list.length(row) : 1;
    for (RequiredFields child : children) {
      for (int item = first; item < first + count; item++) {
        String found = child.findNull(item);
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }
}
