package dev.firn.write.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Programs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which tables are left to Iceberg's writer. */
class PageWriterSupportTest {
  /** The properties that the page writer obeys. WriterChoiceIT and LargeLoadsIT show that. */
  private static final List<String> OBEYED =
      List.of(
          "write.distribution-mode",
          "write.metadata.metrics.",
          "write.parquet.row-group-size-bytes",
          "write.target-file-size-bytes");

  /** The properties that Iceberg's own code applies, when it names a file or makes a commit. */
  private static final List<String> APPLIED_BY_ICEBERG =
      List.of(
          "write.data.path",
          "write.folder-storage.path",
          "write.location-provider.impl",
          "write.manifest",
          "write.metadata.compression-codec",
          "write.metadata.delete-after-commit.enabled",
          "write.metadata.path",
          "write.metadata.previous-versions-max",
          "write.object-storage.",
          "write.summary.partition-limit");

  /**
   * The properties for other formats, other statements and Flink. The last has no effect without
   * Spark settings that firn unsets.
   */
  private static final List<String> NOT_FOR_THESE_WRITES =
      List.of(
          "write.avro.",
          "write.orc.",
          "write.delete.",
          "write.merge.",
          "write.update.",
          "write.upsert.enabled",
          "write.wap.enabled");

  private static final Schema SCHEMA =
      schema(Types.StructType.of(NestedField.optional(3, "inner", Types.LongType.get())));

  private static Schema schema(Type type) {
    return new Schema(
        NestedField.required(1, "id", Types.LongType.get()), NestedField.optional(2, "c", type));
  }

  private static TableMetadata table(Schema schema, PartitionSpec spec, SortOrder order) {
    return TableMetadata.newTableMetadata(
        schema, spec, order, "/table", Map.of(TableProperties.FORMAT_VERSION, "3"));
  }

  private static Optional<String> obstacle(Schema schema, Map<String, String> properties) {
    TableMetadata table = table(schema, PartitionSpec.unpartitioned(), SortOrder.unsorted());
    return PageWriterSupport.obstacle(
        TableMetadata.buildFrom(table).setProperties(properties).build(), Set.of());
  }

  /** Fails when a new version of Iceberg brings a property that nobody has considered. */
  @Test
  void everyPropertyAboutWritingIsAccountedForOrLeavesTheTableToIceberg() {
    List<String> accountedFor =
        Stream.of(OBEYED, APPLIED_BY_ICEBERG, NOT_FOR_THESE_WRITES).flatMap(List::stream).toList();
    List<String> keys =
        Stream.of(TableProperties.class.getFields())
            .map(field -> String.valueOf(Programs.unchecked(() -> field.get(null))))
            .filter(key -> key.startsWith("write.") || key.startsWith("encryption."))
            .toList();

    assertThat(keys)
        .hasSizeGreaterThan(60)
        .allSatisfy(
            key ->
                assertThat(obstacle(SCHEMA, Map.of(key, "unusual")).isEmpty())
                    .as(key)
                    .isEqualTo(accountedFor.stream().anyMatch(key::startsWith)));
  }

  @ParameterizedTest
  @CsvSource({
    "zstd,,true",
    "ZSTD,9,true",
    "snappy,,true",
    "gzip,,true",
    "uncompressed,,true",
    "gzip,9,false",
    "lz4,,false",
    "brotli,,false"
  })
  void onlyKnownCodecsAndLevelsAreServed(String codec, String level, boolean served) {
    Map<String, String> properties =
        level == null
            ? Map.of(TableProperties.PARQUET_COMPRESSION, codec)
            : Map.of(
                TableProperties.PARQUET_COMPRESSION, codec,
                TableProperties.PARQUET_COMPRESSION_LEVEL, level);

    assertThat(obstacle(SCHEMA, properties).isEmpty()).isEqualTo(served);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uuid", "time", "fixed[4]", "timestamp_ns", "variant", "unknown"})
  void aColumnOfAnotherTypeIsAnObstacleAtAnyDepth(String name) {
    Type type = Types.fromTypeName(name);
    for (Type column : List.of(type, Types.ListType.ofOptional(3, type))) {
      assertThat(obstacle(schema(column), Map.of()).orElseThrow()).startsWith("column c has");
    }
  }

  @Test
  void aSortOrderAndAPartitionByANestedFieldAreObstacles() {
    SortOrder order = SortOrder.builderFor(SCHEMA).asc("id").build();
    PartitionSpec nested = PartitionSpec.builderFor(SCHEMA).identity("c.inner").build();

    assertThat(
            PageWriterSupport.obstacle(
                table(SCHEMA, PartitionSpec.unpartitioned(), order), Set.of()))
        .contains("the table has a sort order");
    assertThat(PageWriterSupport.obstacle(table(SCHEMA, nested, SortOrder.unsorted()), Set.of()))
        .contains("the table is partitioned by c.inner");
  }

  @Test
  void aSparkSettingAboutWritingIsAnObstacle() {
    TableMetadata table = table(SCHEMA, PartitionSpec.unpartitioned(), SortOrder.unsorted());
    String codec = "spark.sql.iceberg.compression-codec";

    assertThat(PageWriterSupport.obstacle(table, Set.of("spark.master"))).isEmpty();
    assertThat(PageWriterSupport.obstacle(table, Set.of("spark.master", codec)))
        .contains("Spark has the setting " + codec);
  }
}
