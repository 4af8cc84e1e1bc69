package dev.firn.write;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.catalog.CatalogRefusal;
import dev.firn.catalog.CatalogTable;
import dev.firn.catalog.UnpublishedTable;
import dev.firn.diagnostics.Failure;
import dev.firn.job.ServiceRules;
import dev.firn.job.TableLayout;
import dev.firn.read.columnar.Variants;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.HistoryColumns;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.WideningRules;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.TypeNames;
import dev.firn.write.commit.PinnedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Creates tables and changes their columns. */
public final class Tables {
  private static final String SET_VERSION_3 =
      "Set table_properties: {format-version: 3}, if the tools that read the table support that version.";

  private Tables() {}

  /** Creates a table with these data columns, followed by the metadata columns. */
  public static CatalogTable create(
      CatalogNamespace namespace,
      String name,
      List<ColumnChange> dataColumns,
      TableLayout layout,
      ValueRules rules) {
    Schema schema = storableSchema(namespace, dataColumns, layout, rules);
    return namespace.create(
        name, schema, TableLayouts.partitioning(schema, layout), layout.properties());
  }

  /** Prepares the table that {@link #create} would create, without making it exist yet. */
  public static UnpublishedTable prepare(
      CatalogNamespace namespace,
      String name,
      List<ColumnChange> dataColumns,
      TableLayout layout,
      ValueRules rules) {
    Schema schema = storableSchema(namespace, dataColumns, layout, rules);
    return UnpublishedTable.prepare(
        namespace, name, schema, TableLayouts.partitioning(schema, layout), layout.properties());
  }

  private static Schema storableSchema(
      CatalogNamespace namespace,
      List<ColumnChange> dataColumns,
      TableLayout layout,
      ValueRules rules) {
    requireStorable(
        dataColumns,
        namespace.rules(),
        "3".equals(layout.properties().get(TableProperties.FORMAT_VERSION)),
        SET_VERSION_3);
    return schema(dataColumns, rules);
  }

  /**
   * Throws if a column has a type that Spark, the table's format version or the catalog does not
   * support.
   */
  public static void requireStorable(PinnedTable pinned, List<? extends ColumnChange> columns) {
    ServiceRules service = pinned.table().rules();
    requireStorable(
        columns,
        service,
        pinned.metadata().formatVersion() >= 3,
        service.upgradesFormatVersion()
            ? SET_VERSION_3
            : "Horizon cannot upgrade a table. Make the column a string, or drop the table and load it again with table_properties: {format-version: 3}.");
  }

  private static void requireStorable(
      List<? extends ColumnChange> columns,
      ServiceRules service,
      boolean isVersion3,
      String howToGetVersion3) {
    for (ColumnChange column : columns) {
      if (column.type().typeId() == Type.TypeID.VARIANT
          && !(isVersion3 && Variants.areSupported())) {
        throw Failure.userError(
            "The column %s cannot be a variant: %s"
                .formatted(
                    column.name(),
                    Variants.areSupported()
                        ? "that needs a table of format version 3. " + howToGetVersion3
                        : "that needs Spark 4. Run firn on Spark 4, or make the column a string."));
      }
      Optional<String> objection = service.columnLimits().objectionTo(column.type());
      if (objection.isPresent()) {
        throw Failure.userError(
            "The catalog cannot store the column %s: %s. Give it another type in the types setting, or cast it if it is computed."
                .formatted(column.name(), objection.get()));
      }
    }
  }

  public static Schema schema(List<ColumnChange> dataColumns, ValueRules rules) {
    Map<String, Type> columns = new LinkedHashMap<>();
    Map<String, @Nullable String> docs = new HashMap<>();
    for (ColumnChange column : dataColumns) {
      columns.put(column.name(), column.type());
      if (column instanceof ColumnChange.Add add && add.doc() != null) {
        docs.put(add.name(), add.doc());
      }
    }
    TargetSchema data = TargetSchema.of(TypeMerging.schema(columns), rules);
    for (ColumnChange.Add column : metadataColumns(data)) {
      columns.put(column.name(), column.type());
      docs.put(column.name(), column.doc());
    }
    List<NestedField> fields =
        TypeMerging.schema(columns).columns().stream()
            .map(
                field ->
                    NestedField.optional(
                        field.fieldId(), field.name(), field.type(), docs.get(field.name())))
            .toList();
    return new Schema(fields);
  }

  private static List<ColumnChange.Add> metadataColumns(TargetSchema target) {
    List<ColumnChange.Add> columns = new ArrayList<>();
    MetadataColumns.of(target.rules()).stream()
        .filter(name -> !HistoryColumns.NAMES.contains(name))
        .forEach(name -> columns.add(new ColumnChange.Add(name, MetadataColumns.type(name), null)));
    if (HistoryColumns.areKept(target.projection())) {
      columns.addAll(HistoryColumns.neededBy(target));
    }
    return columns;
  }

  private static boolean hasValuesOfFiles(String column, TargetSchema target) {
    return MetadataColumns.optional(target.projection()).contains(column)
        && target.headerMapping().mapsTo(column)
        && !target.projection().renames().containsKey(column);
  }

  /**
   * Returns the metadata columns that the table lacks, as when another tool created it, and the
   * history columns that must follow a promotion of their order_by column. Throws if the table has
   * a column of such a name with another type.
   */
  public static List<ColumnChange> missingMetadataColumns(String table, TargetSchema target) {
    List<ColumnChange> missing = new ArrayList<>();
    for (ColumnChange.Add needed : metadataColumns(target)) {
      NestedField column = target.column(needed.name()).orElse(null);
      boolean isHistory = HistoryColumns.NAMES.contains(needed.name());
      if (column == null) {
        missing.add(needed);
      } else if (hasValuesOfFiles(needed.name(), target)) {
        throw Failure.userError(
            "The table %1$s has a column %2$s with values from files, but this stream's settings make firn fill a column of that name. Rename the table's column, and give the files' column the same name, as in rename: {%2$s: file%2$s}."
                .formatted(table, needed.name()));
      } else if (!TypeNames.same(column.type(), needed.type())) {
        if (isHistory && WideningRules.isPromotion(column.type(), needed.type())) {
          missing.add(new ColumnChange.Widen(column.name(), column.type(), needed.type()));
          continue;
        }
        throw Failure.userError(
            "The table %s has a column %s of type %s, but firn needs that name for a metadata column of type %s. %s"
                .formatted(
                    table,
                    column.name(),
                    TypeNames.of(column.type()),
                    TypeNames.of(needed.type()),
                    isHistory
                        ? "If order_by has changed, restore it, or drop the columns _valid_from and _valid_to with firn query and sync with --full-refresh."
                        : "Rename the column, or load into another table."));
      }
    }
    return missing;
  }

  /**
   * Commits the changes. Throws {@link CommitFailedException} if the schema has changed since the
   * table was pinned.
   */
  public static void evolve(PinnedTable pinned, List<ColumnChange> changes) {
    requireStorable(pinned, changes);
    changeSchema(pinned, (update, mayReorder) -> stage(pinned, changes, update, mayReorder));
  }

  /**
   * Commits any schema update, provided that the schema has not changed since the table was pinned.
   *
   * @param change stages the update; its second argument says whether it may reorder columns
   */
  public static void changeSchema(PinnedTable pinned, BiConsumer<UpdateSchema, Boolean> change) {
    // Column order is only cosmetic, so if the catalog refuses to move columns, try again without
    // moving.
    if (!pinned.table().rules().movesColumns()
        || CatalogRefusal.catchFrom(() -> changeSchema(pinned, change, true)).isPresent()) {
      changeSchema(pinned, change, false);
    }
  }

  /**
   * Makes a schema change visible in Snowflake when no rows are committed after the change. A
   * catalog-linked database picks up a new schema only with a new snapshot, so this method commits
   * an empty snapshot.
   */
  public static void publishSchema(CatalogNamespace namespace, String name) {
    if (!namespace.rules().isLinkedFromSnowflake() || namespace.isDryRun()) {
      return;
    }
    namespace
        .load(name)
        .filter(
            table ->
                table.currentSnapshot() != null
                    && !Objects.equals(
                        table.currentSnapshot().schemaId(), table.schema().schemaId()))
        // If the catalog refuses the commit, ignore that, since the next load publishes the schema
        // anyway.
        .ifPresent(table -> CatalogRefusal.catchFrom(() -> table.newFastAppend().commit()));
  }

  private static void changeSchema(
      PinnedTable pinned, BiConsumer<UpdateSchema, Boolean> change, boolean mayReorder) {
    UpdateSchema update = pinned.table().updateSchema();
    if (!pinned.table().schema().sameSchema(pinned.schema())) {
      throw new CommitFailedException("The schema of %s has changed", pinned.name());
    }
    change.accept(update, mayReorder);
    update.commit();
  }

  private static void stage(
      PinnedTable pinned, List<ColumnChange> changes, UpdateSchema update, boolean mayReorder) {
    Optional<String> firstMetadataColumn =
        pinned.schema().columns().stream()
            .map(NestedField::name)
            .filter(MetadataColumns::contains)
            .findFirst();
    for (ColumnChange change : changes) {
      if (change instanceof ColumnChange.Add add) {
        update.addColumn(null, add.name(), add.type(), add.doc());
        if (mayReorder
            && firstMetadataColumn.isPresent()
            && !MetadataColumns.contains(add.name())) {
          update.moveBefore(add.name(), firstMetadataColumn.get());
        }
      } else {
        NestedField column = pinned.schema().asStruct().field(change.name());
        // Promoting gives the fields the letter case that they have in the table.
        widen(update, pinned.schema(), column, TypeMerging.promote(column.type(), change.type()));
      }
    }
  }

  /** Promotes a column or a field, and adds the fields that only the wider type has. */
  private static void widen(UpdateSchema update, Schema schema, NestedField field, Type wider) {
    String path = schema.findColumnName(field.fieldId());
    if (wider.isPrimitiveType() && !wider.equals(field.type())) {
      update.updateColumn(path, wider.asPrimitiveType());
    } else if (wider.isNestedType()) {
      for (NestedField part : wider.asNestedType().fields()) {
        NestedField present =
            Types.StructType.of(field.type().asNestedType().fields()).field(part.name());
        if (present != null) {
          widen(update, schema, present, part.type());
        } else {
          // Iceberg lets l.element.y stand for l.element.element.y, and would then refuse a new
          // field y in l.element as a duplicate. It also accepts l as the name of that parent.
          boolean shadowed = schema.findField(path + "." + part.name()) != null;
          update.addColumn(
              shadowed ? StringUtils.substringBeforeLast(path, ".") : path,
              part.name(),
              part.type());
        }
      }
    }
  }
}
