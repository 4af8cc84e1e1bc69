package dev.firn.sync.infer;

import dev.firn.cursor.CursorIndex;
import dev.firn.cursor.ForeignRows;
import dev.firn.diagnostics.Failure;
import dev.firn.job.StreamSettings;
import dev.firn.job.TableLayout;
import dev.firn.read.expression.RowExpressions;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.SchemaPlanner;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.RowChecks;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.TypeNames;
import dev.firn.util.Words;
import dev.firn.write.Tables;
import dev.firn.write.commit.PinnedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.spark.sql.SparkSession;

/**
 * Works out the columns that a stream's table needs: those of its files, and those that its
 * settings add. A <em>hidden</em> column is one that an expression reads but the table does not
 * store.
 */
public final class TableSchemaPlanner {
  private final ValueRules rules;
  private final TableLayout layout;
  private final List<String> key;
  private final RowExpressions expressions;
  private final Supplier<SparkSession> spark;

  public TableSchemaPlanner(StreamSettings settings, Supplier<SparkSession> spark) {
    this.rules = settings.reading().values();
    this.layout = settings.layout();
    this.key = settings.key();
    this.expressions = RowExpressions.parse(rules.projection());
    this.spark = spark;
  }

  /** Returns the schema that files are read against before the table exists. */
  public TargetSchema withoutTable(HeaderMapping remembered) {
    return new TargetSchema(
        List.of(), remembered, rules, expressions.inputs(), Map.of(), layout.columnLimits());
  }

  /** Returns the schema that files are read against for an existing table. */
  public TargetSchema target(
      PinnedTable pinned, CursorIndex index, Map<String, HoldReason> frozen) {

    ValueRules values =
        index.isFromOlake() || ForeignRows.isCreatedByOlake(pinned) ? rules.forOlakeTable() : rules;
    return new TargetSchema(
            pinned.schema().columns(),
            index.headerMapping(),
            values,
            expressions.inputs(),
            index.hiddenTypes(),
            layout.columnLimits())
        .withConventionsAndFrozen(index.conventions(), frozen);
  }

  /**
   * Returns the schema that files would be read against for a new table, once the cursor had
   * recorded what the files in {@code draft} show.
   */
  public TargetSchema target(
      PinnedTable pinned, SchemaPlanner draft, Map<String, HoldReason> frozen) {
    return target(pinned.schema().columns(), draft)
        .withConventionsAndFrozen(draft.conventions(), frozen);
  }

  /** Returns only the changes to the table's own columns, leaving out those to hidden columns. */
  public static List<ColumnChange> withoutHidden(TargetSchema target, List<ColumnChange> changes) {
    return changes.stream()
        .filter(change -> !target.isHidden(ColumnNames.clean(change.name())))
        .toList();
  }

  static Map<String, Type> hiddenTypes(TargetSchema target, List<ColumnChange> changes) {
    Map<String, Type> types = new HashMap<>();
    changes.forEach(change -> types.put(ColumnNames.clean(change.name()), change.type()));
    types.keySet().removeIf(name -> !target.isHidden(name));
    return types;
  }

  /**
   * Returns the data columns of a new table, in order, for the files that were added to {@code
   * draft}.
   */
  public List<ColumnChange> newColumns(SchemaPlanner draft) {
    TargetSchema blank = withoutTable(draft.headerMapping());
    List<ColumnChange> read = draft.changes();
    List<ColumnChange> columns = new ArrayList<>(withoutHidden(blank, read));
    columns.addAll(additions(withColumns(columns, draft)));
    List<String> order =
        rules.projection().only().isEmpty()
            ? read.stream().map(column -> ColumnNames.clean(column.name())).toList()
            : rules.projection().only();
    Map<String, Integer> ranks = new HashMap<>();
    order.forEach(name -> ranks.putIfAbsent(name, ranks.size()));
    columns.sort(
        Comparator.comparing(
            column -> ranks.getOrDefault(ColumnNames.clean(column.name()), ranks.size())));
    return columns;
  }

  /**
   * Returns the computed columns whose type must change if these columns are widened, each with its
   * new type.
   */
  public Map<NestedField, Type> dependentColumns(TargetSchema target, Map<String, Type> widened) {
    Map<NestedField, Type> dependents = new LinkedHashMap<>();
    if (!rules.projection().computed().isEmpty()) {
      Map<String, Type> before = expressions.types(spark.get(), target);
      expressions
          .types(spark.get(), target.withWidenedColumns(widened))
          .forEach(
              (name, after) ->
                  target
                      .tableColumn(name)
                      .filter(
                          column ->
                              TypeNames.same(column.type(), before.getOrDefault(name, after))
                                  && !TypeNames.same(column.type(), after))
                      .ifPresent(column -> dependents.put(column, after)));
    }
    return dependents;
  }

  /**
   * Returns the schema as it would be if the table were changed for these findings, and each column
   * got the best of its wider types.
   *
   * @param frozen the columns that cannot be widened
   */
  public TargetSchema afterChanges(BatchFindings findings, Map<String, HoldReason> frozen) {
    SchemaPlanner draft = findings.draft();
    TargetSchema changed =
        draft
            .target()
            .withHeaderMapping(draft.headerMapping())
            .withAddedColumns(withoutHidden(draft.target(), draft.changes()))
            .withWidenedColumns(hiddenTypes(draft.target(), draft.changes()));
    Map<String, Type> wider = new HashMap<>();
    findings.widenings().forEach((name, types) -> wider.put(name, types.get(0)));
    Map<String, HoldReason> allFrozen = new HashMap<>(frozen);
    findings
        .toRescue()
        .forEach(
            name ->
                allFrozen.put(
                    name, HoldReason.of("No wider type holds its values. Fix the file.")));
    return changed
        .withWidenedColumns(wider)
        .withAddedColumns(List.copyOf(ColumnChange.Widen.of(dependentColumns(changed, wider))))
        .withConventionsAndFrozen(draft.conventions(), allFrozen);
  }

  /** Throws if an entry of drop_columns looks like a typo. Called before the table is created. */
  public void requireNoDropColumnsTypo(SchemaPlanner draft) {
    DropColumnsCheck.requireSpelledRight(withoutTable(draft.headerMapping()), expressions.inputs());
  }

  /**
   * Returns the schema that the files in {@code draft} would be read against once a table with
   * these columns exists.
   */
  public TargetSchema withColumns(List<ColumnChange> columns, SchemaPlanner draft) {
    return target(Tables.schema(columns, rules).columns(), draft)
        .withConventionsAndFrozen(draft.conventions(), Map.of());
  }

  private TargetSchema target(List<NestedField> tableColumns, SchemaPlanner draft) {
    return new TargetSchema(
        tableColumns,
        draft.headerMapping(),
        rules,
        expressions.inputs(),
        hiddenTypes(withoutTable(draft.headerMapping()), draft.changes()),
        layout.columnLimits());
  }

  /**
   * Returns whether a setting names a column or a field that the table lacks, so that its type must
   * be inferred from the files.
   */
  public boolean awaitsTypes(TargetSchema target) {
    return needed(target).anyMatch(name -> target.position(name) < 0)
        || expressions.usesMissingField(target);
  }

  private Stream<String> needed(TargetSchema target) {
    ColumnProjection projection = target.projection();
    return Stream.concat(
        expressions.inputs().stream().map(target::resolveName),
        projection.required().stream().filter(name -> !projection.computed().containsKey(name)));
  }

  /**
   * Returns the columns that settings add to the table, such as computed ones, and the fields that
   * a computed struct has gained. The columns that come from files must have been added first.
   */
  public List<ColumnChange> additions(TargetSchema target) {
    requireKnown(target);
    ColumnProjection projection = target.projection();
    Map<String, Type> wanted = new LinkedHashMap<>();
    if (projection.jsonColumn() != null) {
      wanted.put(projection.jsonColumn(), Types.StringType.get());
      if (target
          .tableColumn(projection.jsonColumn())
          .filter(column -> column.type().typeId() != Type.TypeID.STRING)
          .isPresent()) {
        throw Failure.userError(
            "json_column names %s, but the table's column of that name is not a string. Choose another name."
                .formatted(projection.jsonColumn()));
      }
    }
    if (!projection.computed().isEmpty()) {
      wanted.putAll(expressions.types(spark.get(), target));
    }
    if (projection.checks().has(RowChecks.OnFailure.FLAG)) {
      wanted.put(
          MetadataColumns.FAILED_CHECKS, MetadataColumns.type(MetadataColumns.FAILED_CHECKS));
    }
    projection.required().stream()
        .filter(name -> !isOnlyUsedByOrderBy(name, target))
        .forEach(name -> wanted.putIfAbsent(name, typeWhileEmpty(name, target)));
    for (String name : projection.checks().unique()) {
      Type type = target.tableColumn(name).map(NestedField::type).orElse(wanted.get(name));
      if (type != null && !type.isPrimitiveType()) {
        throw Failure.userError(
            "The unique setting names the column %s, whose type %s cannot be compared. Derive a simple column from it with the computed setting, and name that column instead."
                .formatted(name, TypeNames.of(type)));
      }
    }
    List<ColumnChange> additions = new ArrayList<>();
    wanted.forEach(
        (name, type) -> {
          NestedField column = target.tableColumn(name).orElse(null);
          if (column == null) {
            additions.add(new ColumnChange.Add(projection.nameAsWritten(name), type, null));
          } else if (type.isNestedType()
              && !TypeNames.same(column.type(), type)
              && TypeNames.same(TypeMerging.promote(column.type(), type), type)) {
            additions.add(new ColumnChange.Widen(column.name(), column.type(), type));
          }
        });
    return additions;
  }

  /**
   * Throws if a setting names a column that no file has had. A mistyped name would otherwise be
   * null in every row, and a filter on it would drop them all.
   */
  private void requireKnown(TargetSchema target) {
    Set<String> seen = target.namesSeen();
    needed(target)
        .filter(
            name -> (target.position(name) < 0 || target.wasMetadata(name)) && !seen.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              boolean isSourceColumn =
                  name.equals(MetadataColumns.LINE) || name.equals(MetadataColumns.ENTRY);
              throw Failure.userError(
                  "%s names the column %s, which no file has had.%s If later files will have it, give it a type in the types setting."
                      .formatted(
                          expressions.inputs().contains(name)
                              ? rules.projection().expressionSettings()
                              : rules.projection().requiredColumnSettings(),
                          name,
                          isSourceColumn
                              ? " To have firn fill it, set source_columns."
                              : Words.nearest(name, seen)
                                  .map(" Did you mean %s?"::formatted)
                                  .orElse("")));
            });
  }

  /**
   * Returns whether order_by is the only setting that needs the column. Such a column is not added
   * until a file has a value for it. With no value to infer a type from, it would be created as a
   * string, and strings sort 9 after 10.
   */
  private boolean isOnlyUsedByOrderBy(String name, TargetSchema target) {
    return target.isInOrderBy(name)
        && Stream.concat(
                key.stream(), layout.partitions().stream().map(TableLayout.Partition::column))
            .map(target::resolveName)
            .noneMatch(name::equals);
  }

  private Type typeWhileEmpty(String name, TargetSchema target) {
    if (layout.partitions().stream()
        .noneMatch(field -> field.isByTime() && field.column().equals(name))) {
      return Types.StringType.get();
    }
    return target.rules().timezone() == null
        ? TimestampType.withoutZone()
        : TimestampType.withZone();
  }
}
