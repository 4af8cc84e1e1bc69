package dev.firn.verify;

import dev.firn.schema.MetadataColumns;
import dev.firn.write.commit.PinnedTable;
import dev.firn.write.spark.SparkNamespace;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Reads the table's side of the comparison, from the pinned snapshot. */
record StoredValues(SparkNamespace spark, PinnedTable pinned, ComparedRows compared) {
  static final List<String> KEY = List.of("url", "version", "batch");

  /** Up to this many URLs are sent to Iceberg as a filter, which lets it skip data files. */
  private static final int MOST_URLS_IN_FILTER = 200;

  /**
   * Runs an action on the rows, which have the {@link #KEY} of their load.
   *
   * @param urls the files whose rows are needed, though others may be there too; null for all rows
   */
  <T> T read(@Nullable Collection<String> urls, Function<Dataset<Row>, T> action) {
    Column file = functions.col(MetadataColumns.FILE);
    Column[] columns =
        Stream.concat(
                Stream.of(
                    file.as(KEY.get(0)),
                    functions.col(MetadataColumns.VERSION).as(KEY.get(1)),
                    functions.col(MetadataColumns.BATCH).as(KEY.get(2))),
                compared.select(
                    functions.col(MetadataColumns.ID),
                    Stream.empty(),
                    column -> functions.col(SparkNamespace.quote(column.name()))))
            .toArray(Column[]::new);
    return spark.withTable(
        pinned.name(),
        pinned.frozen().table(),
        table -> {
          Dataset<Row> rows = spark.session().table(table);

          return action.apply(
              (urls != null && urls.size() <= MOST_URLS_IN_FILTER
                      ? rows.where(file.isin(urls.toArray()))
                      : rows)
                  .select(columns));
        });
  }
}
