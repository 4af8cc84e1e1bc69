package dev.firn.read;

import dev.firn.read.expression.RowProgram;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.value.Micros;
import dev.firn.source.spi.SourceFile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The metadata columns that have one value for all the rows of a source file. Spark copies every
 * value of every row on its way to a writer, so it is faster to send one key in their place.
 */
public final class PerFileColumns {
  private static final List<String> NAMES =
      List.of(
          MetadataColumns.OPERATION,
          MetadataColumns.BATCH,
          MetadataColumns.CDC_TIME,
          MetadataColumns.FILE_TIME,
          MetadataColumns.FILE,
          MetadataColumns.VERSION);

  private PerFileColumns() {}

  /**
   * Returns a file's values by field id. During type inference, the table may have no columns yet.
   */
  static Map<Integer, Object> values(ReadPlan plan, SourceFile file) {
    Map<Integer, Object> values = new HashMap<>();
    for (String name : NAMES) {
      column(plan, name)
          .ifPresent(column -> values.put(column.fieldId(), value(name, plan.stamp(), file)));
    }
    return values;
  }

  private static Object value(String name, BatchStamp stamp, SourceFile file) {
    return switch (name) {
      case MetadataColumns.OPERATION -> stamp.firstSync() ? "r" : "u";
      case MetadataColumns.FILE_TIME -> MetadataColumns.fileTime(file.modified());
      case MetadataColumns.FILE -> file.url();
      case MetadataColumns.VERSION -> file.version();
      default -> Micros.of(stamp.time());
    };
  }

  /** Returns the field ids of the columns, except of one that an expression replaces. */
  static Set<Integer> ids(ReadPlan plan) {
    RowProgram program = plan.program();
    Set<Integer> ids = new HashSet<>();
    NAMES.forEach(name -> column(plan, name).ifPresent(column -> ids.add(column.fieldId())));
    if (program != null) {
      program.computedColumns().forEach(column -> ids.remove(column.fieldId()));
    }
    return ids;
  }

  private static Optional<NestedField> column(ReadPlan plan, String name) {
    int position = plan.target().position(name);
    return position < 0 ? Optional.empty() : Optional.of(plan.target().columns().get(position));
  }

  /**
   * Returns the schema of rows that have these columns, with a key at the end in place of those
   * whose ids are given. Every column is nullable, or Spark would write a zero in place of a null.
   */
  public static StructType rowSchema(List<NestedField> columns, Set<Integer> keyed) {
    StructType others =
        SparkSchemaUtil.convert(
                new Schema(
                    columns.stream().filter(column -> !keyed.contains(column.fieldId())).toList()))
            .asNullable();
    return keyed.isEmpty() ? others : others.add("source file key", DataTypes.IntegerType);
  }
}
