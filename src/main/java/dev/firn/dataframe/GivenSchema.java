package dev.firn.dataframe;

import static java.util.stream.Collectors.joining;

import dev.firn.diagnostics.Failure;
import dev.firn.read.InferredTable;
import dev.firn.schema.MetadataColumns;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.value.TypeNames;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import tools.jackson.jr.ob.JSON;

/** A schema that a user gave to a read. It stands for the settings types and columns. */
record GivenSchema(StructType schema) {
  private static final List<String> CONFLICTING =
      List.of("types", "columns", "drop_columns", "json_column");

  /** The formats whose columns Spark's own readers match with a schema by name. */
  private static final Set<String> MATCHED_BY_NAME =
      Set.of("json", "xml", "parquet", "orc", "avro");

  private static final Map<String, String> FIRNS_TYPE_NAMES =
      Map.of("timestamp", "timestamptz", "timestamp_ntz", "timestamp");

  /** Returns the options together with those that this schema stands for. */
  Map<String, String> addTo(Map<String, String> options, SparkSession spark) {
    for (String key : options.keySet()) {
      if (CONFLICTING.stream().anyMatch(StringUtils.substringBefore(key, ".")::equalsIgnoreCase)) {
        throw Failure.userError(
            "The option %s cannot be used with a schema, which decides the columns and their types. Remove one of the two."
                .formatted(key));
      }
    }
    List<String> names = fields().map(field -> ColumnNames.clean(field.name())).toList();
    if (names.stream().anyMatch(MetadataColumns::isStamped)) {
      throw Failure.userError(
          "The schema has one of firn's metadata columns. Remove it: a column such as _source_file can be selected all the same.");
    }
    if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
      throw Failure.userError(
          "The schema needs columns whose names differ in more than case and punctuation, but has (%s). Correct it."
              .formatted(schema.toDDL()));
    }
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(options);
    all.put("columns", JSON.std.asString(names));
    for (StructField field : fields().toList()) {
      TypeNames.parse(typeName(field.dataType()))
          .ifPresent(
              known -> all.put("types." + ColumnNames.clean(field.name()), TypeNames.of(known)));
      if (hasTimestamp(field.dataType())) {
        String zone = spark.sessionState().conf().sessionLocalTimeZone();
        all.putIfAbsent("timezone", ZoneId.of(zone, ZoneId.SHORT_IDS).getId());
      }
    }
    return all;
  }

  private static String typeName(DataType type) {
    if (type instanceof StructType struct) {
      return Stream.of(struct.fields())
          .map(
              field ->
                  "`%s`: %s".formatted(field.name().replace("`", "``"), typeName(field.dataType())))
          .collect(joining(", ", "struct<", ">"));
    }
    if (type instanceof ArrayType list) {
      return "list<%s>".formatted(typeName(list.elementType()));
    }
    return type instanceof MapType map
        ? "map<%s, %s>".formatted(typeName(map.keyType()), typeName(map.valueType()))
        : FIRNS_TYPE_NAMES.getOrDefault(type.typeName(), type.typeName());
  }

  private static boolean hasTimestamp(DataType type) {
    if (type instanceof StructType struct) {
      return Stream.of(struct.fields()).anyMatch(field -> hasTimestamp(field.dataType()));
    }
    if (type instanceof ArrayType list) {
      return hasTimestamp(list.elementType());
    }
    return type instanceof MapType map
        ? hasTimestamp(map.keyType()) || hasTimestamp(map.valueType())
        : type.equals(DataTypes.TimestampType);
  }

  /** Leaves out _rescued, which on_error adds or not. */
  private Stream<StructField> fields() {
    return Stream.of(schema.fields())
        .filter(field -> !field.name().equalsIgnoreCase(MetadataColumns.RESCUED));
  }

  /**
   * Throws if a file such as a CSV lacks one of the columns. Spark would fill that column by its
   * position, so a user would not expect it to be null.
   *
   * @param found the schema without a table, with the headers of all the files
   */
  void requireNamesFound(TargetSchema found, Set<String> formats) {
    Set<String> seen = found.namesSeen();
    for (StructField field : fields().toList()) {
      String name = ColumnNames.clean(field.name());
      if (!MATCHED_BY_NAME.containsAll(formats)
          && !seen.contains(name)
          && !seen.contains(ColumnNames.shorten(name))) {
        throw Failure.userError(
            "The schema has the column %s, but the files have only %s. firn matches columns by name, and not by position. Correct the schema, or name the files' columns with the option rename or csv.column_names."
                .formatted(field.name(), String.join(", ", seen)));
      }
    }
  }

  /** Returns the table with this schema's spelling of names, or throws if a type differs. */
  InferredTable applyTo(InferredTable table) {
    Map<String, StructField> columns = new HashMap<>();
    Stream.of(table.schema().fields()).forEach(column -> columns.put(key(column), column));
    Map<String, String> names = new HashMap<>();
    for (StructField field : schema.fields()) {
      StructField column = columns.get(key(field));
      String wanted = field.dataType().catalogString();
      if (column == null || !column.dataType().catalogString().equals(wanted)) {
        throw Failure.userError(
            "The schema gives %s the type %s, but the files have %s. firn converts values only to boolean, int, bigint, float, double, decimal, date, timestamp, timestamp_ntz, string and variant, and to structs, arrays and maps of those but variant. Use one of those, and then cast."
                .formatted(
                    field.name(),
                    wanted,
                    column == null ? "no value for it" : column.dataType().catalogString()));
      }
      names.put(column.name(), field.name());
    }
    return table.renamed(names);
  }

  private static String key(StructField field) {
    return ColumnNames.shorten(ColumnNames.clean(field.name()));
  }
}
