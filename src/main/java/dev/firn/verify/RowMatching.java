package dev.firn.verify;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Matches the rows of loads in the table with those of their files, hash by hash, and fetches the
 * rows that show the first difference. Spark shuffles only the hashes, and can spill them to disk.
 *
 * @param partial whether the table may lack rows of a file, as an upsert's table does
 */
record RowMatching(StoredValues table, FileValues files, boolean partial) {
  private static final String LOAD = "load";
  private static final String STORED = "stored";
  private static final String PLACED = "placed";

  /**
   * A hash of what a stored row shares with the row that it came from: its position, or its key.
   */
  private static final String PAIR = "pair";

  /** A number that grows with a row's position. Spark sorts to find the least of strings. */
  private static final String ORDER = "ordinal";

  /** About this many characters of a row are fetched, to show where long values differ. */
  private static final int LONGEST_ROW = 100_000;

  private static final int ROWS_FETCHED = 2;

  /** Returns the loads that have rows without a match. */
  FileValues.Outcome<Map<Load, Unmatched>> findUnmatched(List<Load> loads) {
    Column stored = functions.col("in_table");
    Column read = functions.col("in_file");
    Column surplus = stored.gt(read);
    Column missing = partial ? functions.lit(false) : read.gt(stored);
    Column first = functions.struct(ORDER, ComparedRows.HASH, PAIR);
    return withBothSides(
        loads,
        false,
        rows -> {
          Map<Load, Unmatched> found = new HashMap<>();
          rows.groupBy(LOAD, ComparedRows.HASH)
              .agg(
                  functions.count(functions.when(functions.col(STORED), 1)).as("in_table"),
                  functions
                      .count(functions.when(functions.not(functions.col(STORED)), 1))
                      .as("in_file"),
                  functions.min(ORDER).as(ORDER),
                  functions.min(PAIR).as(PAIR))
              .where(surplus.or(missing))
              .groupBy(LOAD)
              .agg(
                  functions.min(functions.when(missing, first)),
                  functions.min(functions.when(surplus, first)),
                  functions.greatest(
                      functions.sum(functions.when(missing, read.minus(stored))),
                      functions.sum(functions.when(surplus, stored.minus(read)))))
              .collectAsList()
              .forEach(
                  row ->
                      found.put(
                          loads.get(row.getInt(0)),
                          new Unmatched(
                              firstOf(row.getStruct(1)),
                              firstOf(row.getStruct(2)),
                              row.getLong(3))));
          return found;
        });
  }

  private static Unmatched.@Nullable First firstOf(@Nullable Row row) {
    return row == null
        ? null
        : new Unmatched.First(
            row.getLong(0), row.getLong(1), row.isNullAt(2) ? null : row.getLong(2));
  }

  /** Returns, for each load, its first unmatched rows and the rows that they may be pairs of. */
  Map<Load, List<Unmatched.Example>> fetchExamples(Map<Load, Unmatched> unmatched) {
    List<Load> loads = List.copyOf(unmatched.keySet());
    List<Row> wanted = new ArrayList<>();
    for (int i = 0; i < loads.size(); i++) {
      Unmatched rows = requireNonNull(unmatched.get(loads.get(i)));
      wanted.add(
          RowFactory.create(i, rows.first().hash(), rows.first().pair(), rows.second().hash()));
    }
    Column hash = functions.col(ComparedRows.HASH);
    Column isFirst = hash.equalTo(functions.col("first_hash"));
    ComparedRows compared = files.compared();
    List<Row> fetched =
        withBothSides(
                loads,
                true,
                rows ->
                    rows.join(
                            small(
                                wanted,
                                "load int, first_hash bigint, first_pair bigint, second_hash bigint"),
                            LOAD)
                        .where(
                            isFirst.or(
                                functions.coalesce(
                                    functions.col(PAIR).equalTo(functions.col("first_pair")),
                                    hash.equalTo(functions.col("second_hash")))))
                        .select(
                            functions.col(LOAD),
                            functions.col(STORED),
                            hash,
                            functions.col(FileValues.ENTRY),
                            functions.col(FileValues.LINE),
                            compared.valueHashes(),
                            compared.texts(LONGEST_ROW),
                            functions.col(ComparedRows.DROPPED),
                            // Of the rows of a key, an upsert has most likely stored the last.
                            functions
                                .row_number()
                                .over(
                                    Window.partitionBy(LOAD, STORED)
                                        .orderBy(
                                            isFirst.desc(),
                                            partial ? functions.desc(ORDER) : functions.asc(ORDER)))
                                .as("rank"))
                        .where(functions.col("rank").leq(ROWS_FETCHED))
                        .collectAsList())
            .result();
    return fetched.stream()
        .sorted(comparing(row -> row.getInt(8)))
        .collect(
            groupingBy(
                row -> loads.get(row.getInt(0)),
                Collectors.mapping(RowMatching::exampleOf, toList())));
  }

  private static Unmatched.Example exampleOf(Row row) {
    return new Unmatched.Example(
        row.getBoolean(1),
        row.getLong(2),
        row.getString(3),
        row.isNullAt(4) ? null : row.getLong(4),
        row.getList(5),
        row.getList(6),
        row.getString(7));
  }

  /** Runs an action on the loads' rows from the table and from the files, each with its hash. */
  private <T> FileValues.Outcome<T> withBothSides(
      List<Load> loads, boolean withPlaces, Function<Dataset<Row>, T> action) {
    List<Row> inTable = new ArrayList<>();
    List<Row> inFiles = new ArrayList<>();
    for (int i = 0; i < loads.size(); i++) {
      Load load = loads.get(i);
      inTable.add(
          RowFactory.create(
              i, load.hasPositions(), load.key().url(), load.key().version(), load.key().batch()));
      inFiles.add(
          RowFactory.create(i, load.hasPositions(), load.reading().number(), load.file().url()));
    }
    return table.read(
        loads.stream().map(load -> load.key().url()).collect(toSet()),
        stored ->
            files.read(
                loads,
                withPlaces,
                read ->
                    action.apply(
                        hashed(
                            ofLoads(
                                    stored,
                                    inTable,
                                    StoredValues.KEY,
                                    "url string, version string, batch timestamp")
                                .withColumn(STORED, functions.lit(true))
                                .unionByName(
                                    ofLoads(
                                            read,
                                            inFiles,
                                            FileValues.KEY,
                                            "reading int, file string")
                                        .withColumn(STORED, functions.lit(false)),
                                    true)))));
  }

  private Dataset<Row> ofLoads(
      Dataset<Row> rows, List<Row> loads, List<String> key, String keySchema) {
    String[] names = key.toArray(String[]::new);
    return rows.join(small(loads, "load int, placed boolean, " + keySchema), names).drop(names);
  }

  private Dataset<Row> hashed(Dataset<Row> rows) {
    Column placed = functions.col(PLACED);
    Column hash = functions.col(ComparedRows.HASH);
    Column position = functions.col(ComparedRows.POSITION);
    ComparedRows compared = files.compared();
    return rows.withColumn(ComparedRows.HASH, compared.hash())
        .withColumn(
            ComparedRows.HASH,
            functions.when(placed, ComparedRows.withPosition(hash)).otherwise(hash))
        .withColumn(
            PAIR,
            functions
                .when(placed, functions.xxhash64(position))
                .otherwise(compared.key().isEmpty() ? functions.lit(null) : compared.keyHash()))
        .withColumn(
            ORDER,
            functions.coalesce(
                functions.conv(position.cast("string"), 16, 10).cast("bigint"),
                functions.lit(-1L)));
  }

  private Dataset<Row> small(List<Row> rows, String schema) {
    return functions.broadcast(
        table.spark().session().createDataFrame(rows, StructType.fromDDL(schema)));
  }
}
