package dev.firn.cursor;

import dev.firn.schema.Micros;
import dev.firn.schema.OwnColumns;
import dev.firn.write.Pin;
import dev.firn.write.SparkLake;
import java.util.List;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Whose rows a table has besides firn's. */
public enum ForeignRows {
  NONE,
  OLAKE,
  OTHER;

  static final String OLAKE_PROPERTY = "olake_2pc";

  /** Answers from the statistics, without Spark. */
  public static boolean mayExist(Pin pin) {
    return pin.mayHaveRows(
        pin.hasColumn(OwnColumns.FILE)
            ? Expressions.isNull(OwnColumns.FILE)
            : Expressions.alwaysTrue());
  }

  /** Whether OLake seems to have loaded into the table since firn did, as after a switch back. */
  public static boolean isOlakeBack(Pin pin, CursorIndex index, String stream) {
    Expression later = Expressions.greaterThan(OwnColumns.BATCH, Micros.of(index.lastSeen(stream)));
    return pin.hasColumn(OwnColumns.BATCH)
        && pin.mayHaveRowsAfter(
            index.inheritedSequence(),
            pin.hasColumn(OwnColumns.FILE)
                ? Expressions.and(later, Expressions.isNull(OwnColumns.FILE))
                : later);
  }

  public static ForeignRows of(SparkLake spark, Pin pin) {
    if (!mayExist(pin)) {
      return NONE;
    }
    String id = pin.hasColumn(OwnColumns.ID) ? OwnColumns.ID + " IS NOT NULL" : "false";
    List<Row> first =
        spark.withTable(
            pin.name(), pin.table(), table -> rows(spark, pin, table).selectExpr(id).takeAsList(1));
    if (first.isEmpty()) {
      return NONE;
    }
    return first.get(0).getBoolean(0) ? OLAKE : OTHER;
  }

  /** Whether the table itself shows that OLake made it, whatever rows it has now. */
  public static boolean madeByOlake(Pin pin) {
    return pin.metadata().properties().containsKey(OLAKE_PROPERTY)
        || pin.schema().identifierFieldNames().contains(OwnColumns.ID);
  }

  static Dataset<Row> rows(SparkLake spark, Pin pin, String table) {
    return spark
        .session()
        .table(table)
        .where(pin.hasColumn(OwnColumns.FILE) ? OwnColumns.FILE + " IS NULL" : "true");
  }
}
