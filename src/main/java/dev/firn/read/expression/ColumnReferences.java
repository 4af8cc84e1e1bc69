package dev.firn.read.expression;

import dev.firn.schema.names.ColumnNames;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;

/** Finds the columns that an expression uses, by parsing it. */
final class ColumnReferences {
  /** Functions that may be written without parentheses, and so are parsed like column names. */
  private static final Pattern BARE_FUNCTION =
      Pattern.compile("current_(date|time|timestamp|user)");

  private ColumnReferences() {}

  /** Returns the columns' names as the expression writes them. */
  static Stream<String> names(String sql) {
    return paths(sql).stream().map(path -> path.get(0));
  }

  /** Returns each column's name, followed by those of the nested fields that are taken from it. */
  static List<List<String>> paths(String sql) {
    return paths(CatalystSqlParser$.MODULE$.parseExpression(sql))
        .filter(path -> !BARE_FUNCTION.matcher(ColumnNames.clean(path.get(0))).matches())
        .distinct()
        .toList();
  }

  /** Returns whether a struct along a path of nested fields has no field of the next name. */
  static boolean lacksField(Type type, List<String> fields) {
    if (type.isListType()) {
      return lacksField(type.asListType().elementType(), fields);
    }
    if (fields.isEmpty() || !type.isStructType()) {
      return false;
    }
    NestedField field = type.asStructType().caseInsensitiveField(fields.get(0));
    return field == null || lacksField(field.type(), fields.subList(1, fields.size()));
  }

  private static Stream<List<String>> paths(Expression expression) {
    if (expression instanceof UnresolvedAttribute column) {
      return Stream.of(CatalystProjections.asList(column.nameParts()));
    }
    // Inside a lambda, the parser cannot tell a column from one of the lambda's arguments.
    if (expression instanceof UnresolvedNamedLambdaVariable variable) {
      return Stream.of(CatalystProjections.asList(variable.nameParts()));
    }
    if (expression instanceof LambdaFunction lambda) {
      List<NamedExpression> arguments = CatalystProjections.asList(lambda.arguments());
      return paths(lambda.function())
          .filter(
              path ->
                  arguments.stream()
                      .noneMatch(bound -> bound.name().equalsIgnoreCase(path.get(0))));
    }
    return CatalystProjections.asList(expression.children()).stream()
        .flatMap(ColumnReferences::paths);
  }
}
