package dev.firn.write;

import dev.firn.diagnostics.Failure;
import dev.firn.job.TableLayout;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeNames;
import dev.firn.write.commit.PinnedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Applies a stream's {@code partition_by} and {@code table_properties} to its table. No row is
 * rewritten.
 */
public final class TableLayouts {
  private TableLayouts() {}

  /** Returns whether the table already has every column that partition_by names. */
  public static boolean canApply(Schema schema, TableLayout layout) {
    TargetSchema table = columnsOf(schema);
    return layout.partitions().stream()
        .allMatch(field -> table.tableColumn(field.column()).isPresent());
  }

  private static TargetSchema columnsOf(Schema schema) {
    return TargetSchema.of(schema, ValueRules.DEFAULT);
  }

  static PartitionSpec partitioning(Schema schema, TableLayout layout) {
    TargetSchema table = columnsOf(schema);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (TableLayout.Partition field : layout.partitions()) {
      NestedField source =
          table
              .tableColumn(field.column())
              .orElseThrow(
                  () ->
                      Failure.userError(
                          "partition_by has %s, but the table does not have that column yet. If it follows an order_by column that has had no value, give that column a type in the types setting."
                              .formatted(field)));
      if (!Transforms.fromString(field.transformName()).canTransform(source.type())) {
        throw Failure.userError(
            "partition_by has %s, which a column of type %s does not allow. Choose another partition transform, or change the column's type with the types setting."
                .formatted(field, TypeNames.of(source.type())));
      }
      try {
        add(spec, field, source.name());
      } catch (IllegalArgumentException e) {
        throw Failure.userError(
            "partition_by cannot have %s (%s). Remove that entry, or rename the column whose name conflicts with it."
                .formatted(field, Failure.rootMessage(e)),
            e);
      }
    }
    return spec.build();
  }

  private static PartitionSpec.Builder add(
      PartitionSpec.Builder spec, TableLayout.Partition field, String column) {
    return switch (field.transform()) {
      case IDENTITY -> spec.identity(column);
      case YEAR -> spec.year(column);
      case MONTH -> spec.month(column);
      case DAY -> spec.day(column);
      case HOUR -> spec.hour(column);
      case BUCKET -> spec.bucket(column, field.size());
      case TRUNCATE -> spec.truncate(column, field.size());
    };
  }

  /**
   * Commits the partition fields and properties that differ from the layout, and returns a note for
   * each change. An empty list means that nothing was committed, so the pinned table is still
   * current.
   */
  public static List<String> apply(PinnedTable pinned, TableLayout layout) {
    requireUpgradable(pinned, layout);
    List<String> notes = new ArrayList<>();
    if (!layout.partitions().isEmpty()
        && repartition(pinned, partitioning(pinned.schema(), layout))) {
      notes.add("new rows are partitioned by " + StringUtils.join(layout.partitions(), ", "));
    }
    Map<String, String> wanted = missingProperties(pinned.metadata(), layout);
    if (wanted.isEmpty()) {
      return notes;
    }
    UpdateProperties update = pinned.table().updateProperties();
    wanted.forEach(update::set);
    try {
      update.commit();
    } catch (IllegalArgumentException | ValidationException e) {
      throw Failure.userError(
          "table_properties cannot be set on %s (%s). Fix them in the job."
              .formatted(pinned.name(), Failure.rootMessage(e)),
          e);
    }
    Set<String> lost = missingProperties(pinned.table().operations().refresh(), layout).keySet();
    wanted
        .keySet()
        .forEach(
            key ->
                notes.add(
                    lost.contains(key)
                        ? "the catalog does not keep the table property %s, so it has no effect"
                            .formatted(key)
                        : "set the table property " + key));
    return notes;
  }

  private static void requireUpgradable(PinnedTable pinned, TableLayout layout) {
    int version = pinned.metadata().formatVersion();
    int wanted =
        PropertyUtil.propertyAsInt(layout.properties(), TableProperties.FORMAT_VERSION, version);
    if (wanted > version && !pinned.table().rules().upgradesFormatVersion()) {
      throw Failure.userError(
          "table_properties asks for format-version %d, but %s has version %d, and Horizon cannot upgrade a table. Remove the property, or drop the table: the next sync then loads it again as version %d."
              .formatted(wanted, pinned.name(), version, wanted));
    }
  }

  private static Map<String, String> missingProperties(TableMetadata table, TableLayout layout) {
    Map<String, String> actual = new HashMap<>(table.properties());
    actual.put(TableProperties.FORMAT_VERSION, String.valueOf(table.formatVersion()));
    Map<String, String> missing = new LinkedHashMap<>(layout.properties());
    missing.entrySet().removeAll(actual.entrySet());
    return missing;
  }

  private static boolean repartition(PinnedTable pinned, PartitionSpec wanted) {
    Map<String, PartitionField> before = byTransformAndSource(pinned.metadata().spec());
    Map<String, PartitionField> after = byTransformAndSource(wanted);
    if (before.keySet().equals(after.keySet())) {
      return false;
    }
    UpdatePartitionSpec update = pinned.table().updateSpec();
    before.forEach(
        (meaning, field) -> {
          if (!after.containsKey(meaning)) {
            update.removeField(field.name());
          }
        });
    after.forEach(
        (meaning, field) -> {
          if (!before.containsKey(meaning)) {
            update.addField(
                Expressions.transform(
                    pinned.schema().findColumnName(field.sourceId()), field.transform()));
          }
        });
    update.commit();
    return true;
  }

  private static Map<String, PartitionField> byTransformAndSource(PartitionSpec spec) {
    Map<String, PartitionField> fields = new LinkedHashMap<>();
    spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .forEach(field -> fields.put(field.transform() + " of " + field.sourceId(), field));
    return fields;
  }
}
