package dev.firn.read.expression;

import dev.firn.diagnostics.Failure;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.rules.ColumnProjection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds the file columns and nested fields that a stream's expressions refer to. */
final class ExpressionInputs {
  /**
   * The file columns that the expressions use. Each key is a name in the form that firn gives to
   * table columns (see {@link ColumnNames#clean}), and its value is the set of forms in which the
   * expressions write that name.
   */
  private final Map<String, Set<String>> inputs = new LinkedHashMap<>();

  /** The same columns, each followed by the names of a nested field that is taken from it. */
  private final Set<List<String>> paths = new HashSet<>();

  /** Throws if json_column hides such a column, or a computed column is neither stored nor used. */
  ExpressionInputs(ColumnProjection projection) {
    Set<String> defined = new HashSet<>();
    Set<String> used = new HashSet<>();
    projection
        .computed()
        .forEach(
            (name, sql) -> {
              addInputs("computed." + name, sql, defined, used);
              defined.add(name);
            });
    if (projection.where() != null) {
      addInputs("where", projection.where(), defined, used);
    }
    String deleteWhen = projection.deleteWhen();
    if (deleteWhen != null) {
      addInputs("delete_when", deleteWhen, defined, used);
    }
    projection
        .checks()
        .conditions()
        .forEach((name, sql) -> addInputs("checks." + name, sql, defined, used));
    if (inputs.containsKey(projection.jsonColumn())) {
      throw Failure.userError(
          "An expression in %s uses %s, which is also the name of json_column. Rename one of the two."
              .formatted(projection.expressionSettings(), projection.jsonColumn()));
    }
    for (String name : defined) {
      if (!projection.isChosen(name) && !used.contains(name)) {
        throw Failure.userError(
            "computed.%s is left out of the table by the columns or drop_columns setting, and no other expression uses it. Change that setting to keep the column, or remove it from computed."
                .formatted(name));
      }
    }
  }

  /**
   * Records the columns that one expression refers to.
   *
   * @param defined the computed columns that come before this expression
   * @param used receives each column of {@code defined} that the expression refers to
   */
  private void addInputs(String setting, String sql, Set<String> defined, Set<String> used) {
    for (List<String> path :
        RowExpressions.runForSetting(setting, () -> ColumnReferences.paths(sql))) {
      String written = path.get(0);
      String name = ColumnNames.clean(written);
      if (defined.contains(name)) {
        used.add(name);
      } else {
        inputs
            .computeIfAbsent(name, unused -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER))
            .add(written);
        paths.add(path);
      }
    }
  }

  Map<String, Set<String>> byName() {
    return inputs;
  }

  /** Returns whether an expression uses a field that its column's struct does not have so far. */
  boolean usesMissingField(TargetSchema target) {
    return paths.stream()
        .anyMatch(
            path ->
                target
                    .column(target.resolveName(ColumnNames.clean(path.get(0))))
                    .filter(
                        column ->
                            ColumnReferences.lacksField(
                                column.type(), path.subList(1, path.size())))
                    .isPresent());
  }
}
