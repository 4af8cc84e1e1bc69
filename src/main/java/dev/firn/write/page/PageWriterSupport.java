package dev.firn.write.page;

import dev.firn.schema.value.TypeNames;
import dev.firn.write.spark.SparkNamespace;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.hadoop.codec.ZstandardCodec;

/**
 * Decides whether the page writer would obey everything that a table and Spark's settings ask for.
 * If not, or if there is a setting for Parquet that this class does not know, Iceberg's own writer
 * is used.
 */
public final class PageWriterSupport {
  private static final Set<String> CODECS = Set.of("zstd", "snappy", "gzip", "uncompressed");

  private PageWriterSupport() {}

  /** Returns why the page writer cannot write this table, as words that follow "because". */
  public static Optional<String> obstacle(TableMetadata table, SparkNamespace spark) {
    return obstacle(table, spark.settingNames());
  }

  static Optional<String> obstacle(TableMetadata table, Set<String> sparkSettings) {
    return Stream.of(
            table.properties().entrySet().stream()
                .filter(
                    property ->
                        !isObeyed(property.getKey(), property.getValue(), table.properties()))
                .map(property -> "the table has the property " + property.getKey()),
            sparkSettings.stream()
                .filter(PageWriterSupport::changesWriting)
                .map("Spark has the setting "::concat),
            Stream.of("the table has a sort order").filter(reason -> table.sortOrder().isSorted()),
            table.spec().fields().stream()
                .filter(field -> !isSupported(field, table))
                .map(field -> "the table is partitioned by " + field.name()),
            table.schema().columns().stream()
                .filter(column -> !isSupported(column.type()))
                .map(
                    column ->
                        "column %s has the type %s"
                            .formatted(column.name(), TypeNames.of(column.type()))))
        .flatMap(reasons -> reasons)
        .findFirst();
  }

  static String codec(Map<String, String> properties) {
    return properties
        .getOrDefault(
            TableProperties.PARQUET_COMPRESSION,
            TableProperties.PARQUET_COMPRESSION_DEFAULT_SINCE_1_4_0)
        .toLowerCase(Locale.ROOT);
  }

  static int zstdLevel(Map<String, String> properties) {
    return PropertyUtil.propertyAsInt(
        properties,
        TableProperties.PARQUET_COMPRESSION_LEVEL,
        ZstandardCodec.DEFAULT_PARQUET_COMPRESS_ZSTD_LEVEL);
  }

  private static boolean isObeyed(String key, String value, Map<String, String> properties) {
    return switch (key) {
      case TableProperties.DEFAULT_FILE_FORMAT -> value.equalsIgnoreCase("parquet");
      case TableProperties.PARQUET_COMPRESSION -> CODECS.contains(value.toLowerCase(Locale.ROOT));
      case TableProperties.PARQUET_COMPRESSION_LEVEL ->
          codec(properties).equals("zstd") && value.matches("-?\\d{1,2}");
      case TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES -> true;
      default ->
          Stream.of("write.parquet.", "write.spark.", "parquet.", "encryption.")
              .noneMatch(key::startsWith);
    };
  }

  private static boolean changesWriting(String key) {
    return (key.startsWith("spark.sql.iceberg.") && !key.equals(SparkNamespace.VECTORIZED_READS))
        || key.startsWith("spark.hadoop.parquet.");
  }

  private static boolean isSupported(PartitionField field, TableMetadata table) {
    return field.transform().isVoid()
        || (!(field.transform() instanceof UnknownTransform)
            && table.schema().asStruct().field(field.sourceId()) != null);
  }

  private static boolean isSupported(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL, DATE, TIMESTAMP, STRING, BINARY -> true;
      case STRUCT, LIST, MAP ->
          !type.asNestedType().fields().isEmpty()
              && type.asNestedType().fields().stream()
                  .map(NestedField::type)
                  .allMatch(PageWriterSupport::isSupported);
      default -> false;
    };
  }
}
