package dev.firn.read.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.cli.InProcess;
import dev.firn.diagnostics.Libraries;
import dev.firn.read.columnar.SparkRows;
import dev.firn.read.columnar.SparkVector;
import dev.firn.read.columnar.Variants;
import dev.firn.vector.RowBatch;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Tests that an expression gives the same values over firn's vectors as in a query of Spark's. */
class CatalystProjectionsIT {
  private static final String ROWS =
      """
      select *%s from values
        (1L, 0, 'a', date'2026-03-02', array(1L, null, 3L), map('k', 1.5, 'n', null),
         named_struct('x', 7, 'at', timestamp_ntz'2026-03-02 10:00:00', 'tags', array('p', null)),
         array(named_struct('q', 2), named_struct('q', null), null)),
        (4L, 2, '12', null, array(), map(), named_struct('x', null, 'at', null, 'tags', null), array()),
        (null, null, null, null, null, null, null, null)
        as t(id, n, text, day, list, prices, nested, items)
      """;

  private static final String EXPRESSIONS =
      """
      true
      1 + 2
      id
      nullif(n, 0)
      nullif(id + n, 1) between 2 and id * 2
      nvl2(text, left(text, 1), 'none')
      try_divide(id, n)
      try_cast(text as int)
      try_element_at(list, 2)
      try_to_timestamp(text)
      id in (1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13)
      text ilike 'A%'
      text like any ('a%', '1_')
      day < current_date and now() = current_timestamp() and date'today' > day
      concat(current_user(), current_catalog(), current_database(), current_timezone())
      rand() < 2 and length(uuid()) = 36
      transform(list, x -> nullif(x + id, 2))
      filter(items, item -> item.q is null)
      aggregate(list, 0L, (sum, x) -> sum + coalesce(x, 100))
      exists(list, x -> x is null)
      transform(array(nested), it -> it.x)
      transform(array(nested), it -> it.at)
      transform_values(prices, (k, v) -> v * 2)
      array_sort(items)
      array_distinct(concat(items, items))
      zip_with(list, items, (x, item) -> x + item.q)
      to_json(nested)
      to_csv(get(items, 1))
      reverse(list)
      hash(nested, list)
      """;

  private static final String EXPRESSIONS_OF_SPARK_4 =
      """
      collate(text, 'UTF8_LCASE') = 'A'
      variant_get(v, '$.x', 'int')
      transform(list, x -> try_variant_get(v, '$.x', 'int'))
      nullifzero(n)
      """;

  private static final String OPTIMISER = "org.apache.spark.sql.catalyst.optimizer.";

  @Test
  void expressionsGiveSparksValuesWhicheverRulesTheSessionExcludes() {
    SparkSession plain = InProcess.spark().get().newSession();
    SparkSession own = plain.newSession();
    own.conf()
        .set(
            "spark.sql.optimizer.excludedRules",
            OPTIMISER
                + String.join(
                    "," + OPTIMISER, "ColumnPruning", "CollapseProject", "ConstantFolding"));
    boolean spark4 = Variants.areSupported();
    Dataset<Row> rows =
        plain.sql(ROWS.formatted(spark4 ? ", parse_json(to_json(nested)) as v" : ""));
    ColumnarBatch vectors = vectorsOf(rows);
    Dataset<Row> empty = own.createDataFrame(List.<Row>of(), rows.schema().asNullable());
    String[] expressions =
        (EXPRESSIONS + (spark4 ? EXPRESSIONS_OF_SPARK_4 : ""))
            .lines()
            .map("cast(array(%s) as string)"::formatted)
            .toArray(String[]::new);
    List<Row> expected = rows.selectExpr(expressions).collectAsList();

    SoftAssertions softly = new SoftAssertions();
    for (int i = 0; i < expressions.length; i++) {
      int column = i;
      softly
          .assertThatCode(
              () ->
                  assertThat(evaluate(empty.selectExpr(expressions[column]), vectors))
                      .isEqualTo(expected.stream().map(row -> row.getString(column)).toList()))
          .as(expressions[i])
          .doesNotThrowAnyException();
    }
    softly.assertAll();
  }

  private static List<String> evaluate(Dataset<Row> query, ColumnarBatch vectors) {
    UnaryOperator<InternalRow> function = CatalystProjections.of(query).start();
    return IntStream.range(0, vectors.numRows())
        .mapToObj(row -> function.apply(vectors.getRow(row)).getString(0))
        .toList();
  }

  private static ColumnarBatch vectorsOf(Dataset<Row> rows) {
    StructType schema = rows.schema().asNullable();
    RowBatch batch =
        RowBatch.of(
            SparkSchemaUtil.convert(schema).columns().stream().map(NestedField::type).toList(),
            Variants::encode);
    for (InternalRow row : rows.queryExecution().executedPlan().executeCollect()) {
      for (int i = 0; i < schema.size(); i++) {
        SparkRows.copy(row, i, batch.vector(i), batch.size());
      }
      batch.keepRow();
    }
    ColumnarBatch vectors =
        SparkVector.batchOf(
            schema, IntStream.range(0, schema.size()).mapToObj(batch::vector).toList());
    vectors.setNumRows(batch.size());
    return vectors;
  }

  @Test
  void aFaultOfSparkIsNotBlamedOnTheExpression() {
    assertThatThrownBy(
            () ->
                RowExpressions.runForSetting(
                    "where",
                    () -> {
                      throw new NoSuchMethodError("Optimizer.FinishAnalysis()");
                    }))
        .hasMessageContainingAll("Spark " + Libraries.spark(), "Optimizer.FinishAnalysis()")
        .hasMessageNotContaining("Fix it in the job file");
    Dataset<Row> unexpected = InProcess.spark().get().range(1).toDF();
    assertThatThrownBy(
            () -> RowExpressions.runForSetting("where", () -> CatalystProjections.of(unexpected)))
        .hasMessageContainingAll("Spark " + Libraries.spark(), "unexpected Range");
  }
}
