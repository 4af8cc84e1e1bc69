package dev.firn.verify;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/**
 * Gives the rows of the table and of its files one shape, and hashes them.
 *
 * @param columns the table's columns whose values are compared
 * @param key those of them that are an upsert's key; empty if the streams are not upserts
 */
record ComparedRows(List<NestedField> columns, List<NestedField> key) {
  /** The end of {@code _olake_id}, which is the row's position in its file in hexadecimal. */
  static final String POSITION = "position";

  static final String HASH = "hash";

  /** The name of a column or field that the table no longer has, if the row has a value there. */
  static final String DROPPED = "dropped";

  private static final int POSITION_DIGITS = 12;
  private static final int SHORTEST_TEXT = 100;

  /** Returns the selection of a row's position and values, given each column's values. */
  Stream<Column> select(Column id, Stream<Column> dropped, Function<NestedField, Column> values) {
    // A substring of text would count its characters, which takes longer than all the hashing.
    Column position = functions.substring(id.cast("binary"), -POSITION_DIGITS, POSITION_DIGITS);
    return Stream.concat(
        Stream.of(position.as(POSITION), SchemaCasts.firstOf(dropped).as(DROPPED)),
        columns.stream().map(column -> values.apply(column).as(nameOf(column))));
  }

  /** Returns a name that is safe in SQL, whatever the column is called. */
  private static String nameOf(NestedField column) {
    return "field" + column.fieldId();
  }

  /** Returns the hash of a row's values. */
  Column hash() {
    return combined(Stream.concat(hashes(columns), Stream.of(functions.col(DROPPED))));
  }

  Column keyHash() {
    return combined(hashes(key));
  }

  /** Returns an array of the hash of each value. */
  Column valueHashes() {
    return functions.array(hashes(columns).toArray(Column[]::new)).cast("array<bigint>");
  }

  /** Returns an array of the start of each value as text, each with a share of the characters. */
  Column texts(int characters) {
    int length = Math.max(SHORTEST_TEXT, characters / Math.max(1, columns.size()));
    return functions
        .array(
            columns.stream()
                .map(
                    column -> {
                      Column value = functions.col(nameOf(column));
                      boolean binary =
                          column.type().typeId() == Type.TypeID.BINARY
                              || column.type().typeId() == Type.TypeID.FIXED;
                      return functions.substring(
                          binary ? functions.hex(value) : value.cast("string"), 1, length);
                    })
                .toArray(Column[]::new))
        .cast("array<string>");
  }

  /** Returns the hash of a row's values and position, given the hash of its values. */
  static Column withPosition(Column hash) {
    return functions.xxhash64(hash, functions.col(POSITION));
  }

  private static Stream<Column> hashes(List<NestedField> chosen) {
    return chosen.stream().map(column -> hash(functions.col(nameOf(column)), column.type()));
  }

  /**
   * Hashes a value part by part. Spark's own hash skips nulls and the ends of lists, so a value
   * that moved to the next column or list would go unnoticed, and it refuses maps and variants.
   */
  private static Column hash(Column value, Type type) {
    if (type.typeId() == Type.TypeID.DOUBLE || type.typeId() == Type.TypeID.FLOAT) {
      // Spark hashes -0.0 as 0.0, but their reciprocals differ.
      return functions.xxhash64(value, functions.when(value.equalTo(0), functions.pow(value, -1)));
    }
    Column parts =
        switch (type.typeId()) {
          case STRUCT ->
              combined(
                  type.asStructType().fields().stream()
                      .map(field -> hash(value.getField(field.name()), field.type())));
          case LIST ->
              combined(
                  Stream.of(
                      functions.transform(
                          value, (Column item) -> hash(item, type.asListType().elementType()))));
          case MAP ->
              combined(
                  Stream.of(
                      functions.array_sort(
                          functions.transform(
                              functions.map_entries(value),
                              (Column entry) ->
                                  combined(
                                      Stream.of(
                                          hash(entry.getField("key"), type.asMapType().keyType()),
                                          hash(
                                              entry.getField("value"),
                                              type.asMapType().valueType())))))));
          case VARIANT -> functions.to_json(value);
          default -> value;
        };
    return functions.xxhash64(
        type.isNestedType() ? functions.when(value.isNotNull(), parts) : parts);
  }

  private static Column combined(Stream<Column> hashes) {
    return functions.xxhash64(
        Stream.concat(Stream.of(functions.lit(0)), hashes).toArray(Column[]::new));
  }
}
