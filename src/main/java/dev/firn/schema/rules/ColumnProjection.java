package dev.firn.schema.rules;

import dev.firn.schema.names.ColumnNames;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide which of a file's columns reach the table, under which names, and what
 * is computed from them. They apply in this order: rename, computed, where, and then columns and
 * drop_columns. All column names are in the form that {@link ColumnNames#clean} returns, except for
 * the new names in {@code renames}.
 *
 * @param only the {@code columns} setting: the columns to keep, in their order in a new table;
 *     empty to keep all columns
 * @param dropped the {@code drop_columns} setting: the columns to leave out
 * @param renames maps an old name to the new name, exactly as the table is to have it
 * @param computed the Spark SQL expression of each computed column, in the order of evaluation
 * @param where the Spark SQL condition that a row must meet to be loaded; null to load all rows
 * @param jsonColumn the single column that stores the values of each row's kept columns as a JSON
 *     object; null to store the values in columns of their own
 * @param required the columns that {@code key}, {@code order_by}, {@code unique} and {@code
 *     partition_by} name. The table has the {@code key} and {@code partition_by} columns even while
 *     they have no values.
 * @param upsert null unless the stream's mode is upsert or history
 * @param sourceColumns the names of the metadata columns that {@code source_columns} asks for
 */
public record ColumnProjection(
    List<String> only,
    List<String> dropped,
    Map<String, String> renames,
    Map<String, String> computed,
    @Nullable String where,
    @Nullable String jsonColumn,
    List<String> required,
    @Nullable UpsertSettings upsert,
    RowChecks checks,
    List<String> sourceColumns)
    implements Serializable {
  public static final ColumnProjection ALL = allAsJson(null);

  /**
   * Returns a projection of all of a row's values, as a JSON object in one column unless that is
   * null.
   */
  public static ColumnProjection allAsJson(@Nullable String column) {
    return new ColumnProjection(
        List.of(),
        List.of(),
        Map.of(),
        Map.of(),
        null,
        column,
        List.of(),
        null,
        RowChecks.NONE,
        List.of());
  }

  public boolean hasExpressions() {
    return where != null
        || !computed.isEmpty()
        || deleteWhen() != null
        || !checks.conditions().isEmpty();
  }

  public @Nullable String deleteWhen() {
    return upsert == null ? null : upsert.deleteWhen();
  }

  /**
   * Returns a copy whose {@code where} lets through the deletes of a producer that fills their
   * other columns with made-up values. A computed key may be shared by rows that {@code where}
   * tells apart, so with such a key the condition stays as it is.
   *
   * @param isDelete the condition that the producer's deletes meet
   */
  public ColumnProjection passingDeletes(String isDelete) {
    return where == null || upsert == null || upsert.key().stream().anyMatch(computed::containsKey)
        ? this
        : new ColumnProjection(
            only,
            dropped,
            renames,
            computed,
            "(%s\n) or %s".formatted(where, isDelete),
            jsonColumn,
            required,
            upsert,
            checks,
            sourceColumns);
  }

  /** Returns the names of the settings that can contain expressions, as a phrase for a message. */
  public String expressionSettings() {
    if (checks.conditions().isEmpty()) {
      return deleteWhen() == null ? "computed or where" : "computed, where or delete_when";
    }
    if (deleteWhen() != null) {
      return "computed, where, delete_when or checks";
    }
    return where == null && computed.isEmpty() ? "checks" : "computed, where or checks";
  }

  /**
   * Returns the names of the settings that {@link #required} comes from, as a phrase for a message.
   */
  public String requiredColumnSettings() {
    return "key%s%s or partition_by"
        .formatted(upsert == null ? "" : ", order_by", checks.unique().isEmpty() ? "" : ", unique");
  }

  /**
   * Returns whether the job may be keeping part of each record out of the table, by dropping or
   * replacing columns. A malformed record's raw text must then not be stored in {@code _rescued},
   * which would expose that part.
   */
  public boolean mayHideText() {
    return !only.isEmpty() || !dropped.isEmpty() || !computed.isEmpty();
  }

  /** Returns whether {@code columns} and {@code drop_columns} keep this column. */
  public boolean isChosen(String name) {
    return (only.isEmpty() || only.contains(name)) && !dropped.contains(name);
  }

  /**
   * Returns whether a file's column is stored in a table column of its own. This is false if the
   * column is left out, is replaced by a computed column, or goes only into the {@link
   * #jsonColumn}.
   */
  public boolean isStored(String name) {
    return !computed.containsKey(name)
        && (jsonColumn == null ? isChosen(name) : required.contains(name));
  }

  /** Returns whether the values of a file's column go into the {@link #jsonColumn}. */
  public boolean isInJson(String name) {
    return jsonColumn != null && isChosen(name) && !computed.containsKey(name);
  }

  /** Returns the cleaned name that a column has after {@code rename} is applied. */
  public String renamed(String name) {
    return renames.containsKey(name) ? ColumnNames.clean(renames.get(name)) : name;
  }

  /**
   * Returns the name with which a new column is created: the name exactly as {@code rename} writes
   * it, if the column is renamed, and otherwise the cleaned name.
   */
  public String nameAsWritten(String name) {
    return renames.values().stream()
        .filter(given -> ColumnNames.clean(given).equals(name))
        .findFirst()
        .orElse(name);
  }

  /**
   * Returns a copy in which each expression is replaced.
   *
   * @param replace receives the name of an expression's setting and the expression, and returns the
   *     new expression
   */
  public ColumnProjection withExpressions(BinaryOperator<String> replace) {
    Map<String, String> replaced = new LinkedHashMap<>();
    computed.forEach((name, sql) -> replaced.put(name, replace.apply("computed." + name, sql)));
    String deleteWhen = deleteWhen();
    return new ColumnProjection(
        only,
        dropped,
        renames,
        replaced,
        where == null ? null : replace.apply("where", where),
        jsonColumn,
        required,
        upsert == null || deleteWhen == null
            ? upsert
            : upsert.with(upsert.orderBy(), replace.apply("delete_when", deleteWhen)),
        checks.withConditions(replace),
        sourceColumns);
  }

  /** Returns a copy with other values for {@code rename}, the checks and {@code source_columns}. */
  public ColumnProjection with(
      Map<String, String> otherRenames, RowChecks otherChecks, List<String> otherSourceColumns) {
    return new ColumnProjection(
        only,
        dropped,
        otherRenames,
        computed,
        where,
        jsonColumn,
        required,
        upsert,
        otherChecks,
        otherSourceColumns);
  }

  ColumnProjection mapColumnNames(UnaryOperator<String> mapper) {
    return new ColumnProjection(
        only.stream().map(mapper).toList(),
        dropped.stream().map(mapper).toList(),
        renames,
        ValueRules.mapKeys(computed, mapper),
        where,
        jsonColumn,
        required.stream().map(mapper).toList(),
        upsert,
        checks.mapColumnNames(mapper),
        sourceColumns);
  }
}
