package dev.firn.olake.takeover;

import dev.firn.format.FileReport;
import dev.firn.job.ReadSettings;
import dev.firn.read.BatchReader;
import dev.firn.read.BatchScan;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.ValueRules;
import dev.firn.schema.value.TypeMerging;
import dev.firn.source.spi.SourceFile;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;

/**
 * Reads source files and looks for their rows among the rows that OLake wrote, which do not name
 * their source file.
 *
 * <p>The files and the table's rows are both divided into groups, normally by modification time,
 * and a file is compared only with the rows of its own group. Values are normalised first, because
 * OLake does not store them exactly. Within a group, a column is compared only if it has values
 * both in the files and in the table.
 *
 * @param table OLake's rows, with the columns {@code group_id} and {@code cells}, which maps each
 *     column name to its value as text
 */
record RowMatcher(BatchReader reader, ReadSettings settings, Dataset<Row> table) {
  /** Which of a row's values are compared. */
  enum Comparison {

    /** Compares every value. */
    ALL_VALUES,

    /**
     * Leaves out nested values, and columns whose names OLake has reduced to underscores, because
     * these are the likeliest to differ from the file.
     */
    SIMPLE_VALUES
  }

  /**
   * The result of looking for one file's rows in the table.
   *
   * @param rows the number of rows in the file
   * @param found how many of the file's rows are in the table
   * @param uniqueRows how many of the file's rows are in no other file of the group
   * @param uniqueFound how many of the unique rows are in the table
   */
  record Match(long rows, long found, long uniqueRows, long uniqueFound) {
    /**
     * Returns whether the file appears to have been loaded. OLake commits each file as a whole, so
     * finding one of the file's unique rows in the table is proof, even if a filter dropped the
     * other rows. If the file has no unique rows, finding any of its rows is enough.
     */
    boolean appearsLoaded() {
      return uniqueRows > 0 ? uniqueFound > 0 : found > 0;
    }

    boolean isFullyFound() {
      return rows > 0 && found == rows;
    }
  }

  private static final String CELLS = "cells";

  /**
   * A SQL expression that normalises a row's cells. OLake trims text, can store whole numbers as
   * doubles and keeps timestamps to the millisecond. It also serialises nested JSON again, with
   * another key order and other escapes, so only the words and numbers of a nested value are
   * compared. The placeholder {@code %1$s} is replaced by true for {@link Comparison#ALL_VALUES},
   * and by false otherwise.
   */
  private static final String NORMALIZED_CELLS =
      """
      filter(
        transform(map_entries(cells), cell -> named_struct(
          'name', regexp_replace(lower(cell.key), '[^a-z0-9]', '_'),
          'value', CASE
            WHEN lower(trim(cell.value)) IN ('', 'null', 'nan', 'inf', '-inf', 'infinity', '-infinity') THEN NULL
            WHEN left(trim(cell.value), 1) IN ('{', '[') THEN if(%1$s, array_join(array_sort(transform(
              regexp_extract_all(regexp_replace(lower(cell.value), r'\\\\u00(3c|3e|26)', ' '), r'[-.\\p{L}\\p{N}]+', 0),
              word -> coalesce(cast(try_cast(word AS DOUBLE) AS STRING), word))), ' '), NULL)
            ELSE coalesce(
              cast(try_cast(trim(cell.value) AS DOUBLE) AS STRING),
              cast(unix_millis(try_cast(trim(cell.value) AS TIMESTAMP)) AS STRING),
              lower(trim(cell.value))) END)),
        cell -> cell.value IS NOT NULL AND cell.name <> '_last_modified_time' AND (%1$s OR cell.name RLIKE '[^_]')) AS cells""";

  private static final String ROW_HASH =
      "xxhash64(array_sort(filter(cells, cell -> array_contains(names, cell.name)))) AS row_hash";

  static Column cellsOf(Column json) {
    return functions.from_json(
        json, DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType));
  }

  /**
   * Looks for the rows of each file in the table. A file that cannot be read is left out of the
   * result.
   *
   * @param groups the files to look for, each with its group
   */
  Map<SourceFile, Match> find(Map<SourceFile, String> groups, Comparison comparison) {
    if (groups.isEmpty()) {
      return Map.of();
    }
    String normalizedCells = NORMALIZED_CELLS.formatted(comparison == Comparison.ALL_VALUES);

    List<SourceFile> files = List.copyOf(groups.keySet());
    ValueRules asJson = ValueRules.defaultsWith(ColumnProjection.allAsJson(CELLS));
    Schema columns =
        TypeMerging.schema(
            Map.of(CELLS, Types.StringType.get(), MetadataColumns.FILE, Types.StringType.get()));
    Map<String, String> groupOfUrl = new HashMap<>();
    groups.forEach((file, group) -> groupOfUrl.put(file.url(), group));
    try (BatchScan scan =
        reader.readForInspection(
            files, settings.withValues(asJson), TargetSchema.of(columns, asJson), read -> {})) {
      Dataset<Row> read =
          scan.rows()
              .select(
                  functions.col(MetadataColumns.FILE).as("file"),
                  cellsOf(functions.col(CELLS)).as("cells"))
              .selectExpr("file", normalizedCells)
              .persist(StorageLevel.DISK_ONLY());
      try {
        read.count(); // Reads every file to its end; a join might skip some files.
        Map<String, Row> counts =
            countMatches(
                read.join(groupTable(reader.spark(), groupOfUrl, "file"), "file"),
                table.selectExpr("group_id", normalizedCells));
        return matches(files, scan.reports(), counts);
      } finally {
        read.unpersist();
      }
    }
  }

  /**
   * Returns {@code groups} as a DataFrame. The map's keys are in a column whose name is given by
   * {@code key}, and its values are in the column {@code group_id}.
   */
  static Dataset<Row> groupTable(SparkSession spark, Map<String, String> groups, String key) {
    return spark.createDataFrame(
        groups.entrySet().stream()
            .map(pair -> RowFactory.create(pair.getKey(), pair.getValue()))
            .toList(),
        new StructType().add(key, DataTypes.StringType).add("group_id", DataTypes.StringType));
  }

  /**
   * Returns a row for each file URL, with the URL and the {@code found}, {@code uniqueRows} and
   * {@code uniqueFound} counts of its {@link Match}.
   */
  private static Map<String, Row> countMatches(Dataset<Row> files, Dataset<Row> table) {
    String name = "explode(cells.name) AS name";
    Dataset<Row> shared =
        files
            .selectExpr("group_id", name)
            .intersect(table.selectExpr("group_id", name))
            .groupBy("group_id")
            .agg(functions.collect_set("name").as("names"));
    Dataset<Row> stored =
        table.join(shared, "group_id").selectExpr("group_id", ROW_HASH, "1 AS hit").distinct();
    return files
        .join(shared, "group_id")
        .selectExpr("group_id", ROW_HASH, "file")
        .groupBy("group_id", "row_hash", "file")
        .count()
        .withColumn(
            "files_with_row", functions.count("*").over(Window.partitionBy("group_id", "row_hash")))
        .join(stored, new String[] {"group_id", "row_hash"}, "left")
        .groupBy("file")
        .agg(
            functions.expr("sum(if(hit = 1, count, 0))"),
            functions.expr("sum(if(files_with_row = 1, count, 0))"),
            functions.expr("sum(if(files_with_row = 1 AND hit = 1, count, 0))"))
        .collectAsList()
        .stream()
        .collect(Collectors.toMap(row -> row.getString(0), row -> row));
  }

  private static Map<SourceFile, Match> matches(
      List<SourceFile> files, List<FileReport> reports, Map<String, Row> counts) {
    Map<SourceFile, Match> matches = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      Row row = counts.get(files.get(i).url());
      if (reports.get(i) instanceof FileReport.Read read) {
        matches.put(
            files.get(i),
            row == null
                ? new Match(read.rows(), 0, read.rows(), 0)
                : new Match(read.rows(), row.getLong(1), row.getLong(2), row.getLong(3)));
      }
    }
    return matches;
  }
}
