package dev.firn.write;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import dev.firn.diagnostics.Failure;
import dev.firn.schema.HistoryColumns;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.WideningRules;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.SparkNamespace;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Checks that the rows of a table are the versions that {@code mode: history} would leave. */
public final class HistoryCheck {
  private HistoryCheck() {}

  /** Returns the error for a table with rows that were not written under the stream's settings. */
  public static Failure foreignRows(PinnedTable pinned) {
    return Failure.userError(
        "The table %s has rows that were not loaded under mode: history with this key and order_by, so new versions cannot be put in their place. Sync with --full-refresh to build the history from the files in the source, or restore the stream's earlier settings, or set another table."
            .formatted(pinned.name()));
  }

  /** Returns the condition that a row was not written under the stream's mode and order_by. */
  static Column isForeign(TargetSchema target, PositionalColumns positional) {
    Column from = orNull(target, positional, HistoryColumns.VALID_FROM);
    boolean hasOtherType =
        HistoryColumns.neededBy(target).stream()
            .anyMatch(
                needed ->
                    target
                        .tableColumn(needed.name())
                        .filter(column -> !WideningRules.isPromotion(column.type(), needed.type()))
                        .isPresent());
    if (hasOtherType) {
      return functions.lit(true);
    }
    Column fits =
        HistoryColumns.followFileTimes(target)
            ? from.geq(fileTime(positional)).eqNullSafe(true)
            : from.eqNullSafe(sourceValue(target, positional));
    return orNull(target, positional, HistoryColumns.IS_CURRENT).isNull().or(not(fits));
  }

  /** Returns a row's value in the first order_by column. */
  static Column sourceValue(TargetSchema target, PositionalColumns positional) {
    return HistoryColumns.source(target)
        .map(column -> positional.column(column.name()))
        .orElse(functions.lit(null));
  }

  static Column fileTime(PositionalColumns positional) {
    return positional.column(MetadataColumns.FILE_TIME).cast(DataTypes.TimestampType);
  }

  private static Column orNull(TargetSchema target, PositionalColumns positional, String name) {
    return target.tableColumn(name).isPresent() ? positional.column(name) : functions.lit(null);
  }

  /** Implements {@link TableRowOperations#checkVersions}. */
  static TableRowOperations.KeyViolations run(
      SparkNamespace spark, PinnedTable pinned, TargetSchema target) {
    Row sums =
        spark.withTable(
            pinned.name(),
            pinned.table(),
            table ->
                faulty(spark.session().table(table), new PositionalColumns(pinned), target)
                    .groupBy("key", "lacking")
                    .count()
                    .selectExpr(
                        "count_if(NOT lacking)",
                        "coalesce(sum(if(lacking, `count`, 0)), 0)",
                        "min(if(lacking, NULL, to_json(key)))")
                    .head());
    return new TableRowOperations.KeyViolations(
        sums.getLong(0), sums.getLong(1), Optional.ofNullable(sums.getString(2)), true);
  }

  /** Returns the key of each row that lacks part of it, contradicts itself or overlaps the next. */
  private static Dataset<Row> faulty(
      Dataset<Row> table, PositionalColumns positional, TargetSchema target) {
    ComparedColumns compared =
        UpsertResolver.columns(target, Objects.requireNonNull(target.projection().upsert()));
    Column[] key =
        compared.key().stream()
            .map(column -> positional.column(column.name()).as(column.name()))
            .toArray(Column[]::new);
    Dataset<Row> versions =
        positional
            .toPositional(table)
            .select(
                functions.struct(key).as("key"),
                compared.key().stream()
                    .map(column -> positional.column(column.name()).isNull())
                    .reduce(functions.lit(false), Column::or)
                    .as("lacking"),
                isForeign(target, positional).as("is_foreign"),
                orNull(target, positional, HistoryColumns.VALID_FROM).as("opens"),
                orNull(target, positional, HistoryColumns.VALID_TO).as("closes"),
                orNull(target, positional, HistoryColumns.IS_CURRENT)
                    .eqNullSafe(true)
                    .as("is_current"));
    return versions
        .withColumn("is_wrong", isWrong(LogRestarts.areFollowedBy(compared)))
        .where("lacking OR is_foreign OR is_wrong");
  }

  /** In the three columns, null is the earliest value, except in a current row's end. */
  private static Column isWrong(boolean mayRestart) {
    Column opens = col("opens");
    Column closes = col("closes");
    Column isCurrent = col("is_current");
    WindowSpec inOrder = Window.partitionBy("key").orderBy(opens, isCurrent, closes);
    Column next = functions.lead(opens, 1).over(inOrder);
    Column overlaps =
        functions
            .lead(isCurrent, 1)
            .over(inOrder)
            .isNotNull()
            .and(isCurrent.or(isBefore(next, closes)));
    Column endsEarly = not(isCurrent).and(isBefore(closes, opens));
    if (mayRestart) {
      // After a restart of the log, only the times of the changes say which came first.
      Column nextMade = LogRestarts.made(next);
      overlaps =
          overlaps
              .and(nextMade.geq(LogRestarts.made(opens)))
              .and(isCurrent.or(nextMade.leq(LogRestarts.made(closes))));
      endsEarly = endsEarly.and(closes.isNull());
    }
    Column currentRows =
        functions.count(functions.when(isCurrent, 1)).over(Window.partitionBy("key"));
    return Stream.of(overlaps, endsEarly, isCurrent.and(closes.isNotNull()), currentRows.gt(1))
        .reduce(Column::or)
        .orElseThrow();
  }

  private static Column isBefore(Column one, Column other) {
    return other.isNotNull().and(one.isNull().or(one.lt(other)));
  }
}
