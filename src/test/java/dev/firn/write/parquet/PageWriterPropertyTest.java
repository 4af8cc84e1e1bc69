package dev.firn.write.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.cli.InProcess;
import dev.firn.testing.Programs;
import dev.firn.write.parquet.IcebergReads.Witness;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Holds the page writer to Iceberg's own writer, on random tables. Each data file must have the
 * schema, rows, partition and metrics that Iceberg would give it, and no filter may skip a row that
 * it matches.
 */
class PageWriterPropertyTest {
  static {
    InProcess.silenceLogs();
  }

  private final Path scratch = Programs.scratch();
  private final Set<String> seen = new HashSet<>();

  @Property(seed = "31", tries = 70, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void aRandomTableIsWrittenAsIcebergWritesIt(@ForAll long seed) throws IOException {
    seen.clear();
    RandomTable model = RandomTable.of(seed);
    check(model, model::settings);
    for (String feature :
        List.of("several files", "several row groups", "more partitions than open files")) {
      Statistics.label(feature)
          .collect(seen.contains(feature))
          .coverage(tries -> tries.check(true).count(count -> count > 0));
    }
  }

  @Example
  void columnsOfSeveralPagesAreWrittenAsIcebergWritesThem() throws IOException {
    List<Type> types = new ArrayList<>(RandomTable.PRIMITIVES);
    types.addAll(Collections.nCopies(4, Types.StringType.get()));
    check(
        RandomTable.of(0, RandomTable.LONG, types),
        table -> RandomTable.oneRowGroup(table, 1 << 10));

    assertThat(seen).contains("dictionary given up after a page", "pages skipped by a filter");
  }

  @Example
  void everyTransformOfEveryTypeGivesIcebergsPartitions() throws IOException {
    for (Type type : RandomTable.PRIMITIVES) {
      Schema schema =
          new Schema(
              NestedField.required(1, "id", Types.IntegerType.get()),
              NestedField.optional(2, "c", type));
      RandomValues values = new RandomValues(new Random(type.toString().hashCode()), 0);
      List<IntFunction<Object>> columns =
          List.of(row -> row, row -> row % 20 == 3 ? null : values.value(type, row % 4));
      List<Record> rows =
          IntStream.range(0, 150)
              .mapToObj(row -> RandomValues.record(schema.asStruct(), columns, row))
              .toList();
      for (String transform : RandomTable.TRANSFORMS) {
        if (Transforms.fromString(transform).canTransform(type)) {
          PartitionSpec spec =
              RandomTable.partition(
                      PartitionSpec.builderFor(schema), schema.findField(2), transform)
                  .build();
          checkPartitions(schema, spec, rows);
        }
      }
    }
  }

  private static void checkPartitions(Schema schema, PartitionSpec spec, List<Record> rows) {
    Partitioner partitioner = new Partitioner(schema, spec);
    var vectors = RandomTable.vectors(schema, rows);
    // The second time, the results come from the cache.
    for (int time = 0; time < 2; time++) {
      List<Record> found = new ArrayList<>();
      partitioner
          .group(vectors, rows.size())
          .forEach(
              (partition, selection) -> {
                for (int i = 0; i < selection.count; i++) {
                  found.add(rows.get(selection.rows[i]));
                  assertIsIn(rows.get(selection.rows[i]), partition, spec);
                }
              });
      assertThat(found).hasSameSizeAs(rows);
    }
  }

  private static void assertIsIn(Record row, StructLike partition, PartitionSpec spec) {
    PartitionKey expected = new PartitionKey(spec, spec.schema());
    expected.partition(new InternalRecordWrapper(spec.schema().asStruct()).wrap(row));
    for (int i = 0; i < spec.fields().size(); i++) {
      Class<?> type = spec.javaClasses()[i];
      assertThat(partition.get(i, type)).as("%s of %s", spec, row).isEqualTo(expected.get(i, type));
    }
  }

  private void check(RandomTable model, Function<Table, DataFileSettings> settings)
      throws IOException {
    Table table = RandomTable.inMemory(model.schema(), model.spec(), model.properties());
    boolean fromSpark = RandomTable.random(model.seed() + 1).nextBoolean();
    List<DataFile> files = model.append(table, settings.apply(table), fromSpark);
    note("several files", model.spec().isUnpartitioned() && files.size() > 1);
    note(
        "more partitions than open files",
        files.stream().map(DataFile::partition).distinct().count() > RandomTable.OPEN_FILES);
    IcebergReads reads = new IcebergReads(model, table);
    reads.checkAll();
    List<Witness> witnesses = reads.witnesses();
    for (DataFile file : files) {
      checkFile(reads, file, witnesses);
      table.io().deleteFile(file.location());
    }
  }

  private void checkFile(IcebergReads reads, DataFile file, List<Witness> witnesses)
      throws IOException {
    Table table = reads.table();
    List<Record> rows = reads.read(file, table.schema(), Expressions.alwaysTrue());
    if (table.spec().isPartitioned()) {
      rows.forEach(row -> assertIsIn(row, file.partition(), table.spec()));
    }
    DataFile icebergs = RandomTable.writeWithIceberg(table, table.spec(), file.partition(), rows);
    assertThat(metrics(table, file))
        .as("the metrics of %s", reads.model())
        .containsExactlyInAnyOrderEntriesOf(metrics(table, icebergs));

    ParquetMetadata expected = onDisk(table, icebergs).footer();
    table.io().deleteFile(icebergs.location());
    ParquetReads parquet = onDisk(table, file);
    ParquetMetadata footer = parquet.footer();
    assertThat(footer.getFileMetaData().getSchema())
        .isEqualTo(expected.getFileMetaData().getSchema());
    assertThat(file.fileSizeInBytes()).isEqualTo(Files.size(parquet.file()));
    assertThat(file.splitOffsets())
        .isEqualTo(footer.getBlocks().stream().map(BlockMetaData::getStartingPos).toList());
    note("several row groups", footer.getBlocks().size() > 1);
    for (BlockMetaData group : footer.getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        assertThat(chunk.getCodec())
            .isEqualTo(expected.getBlocks().get(0).getColumns().get(0).getCodec());
        EncodingStats pages = chunk.getEncodingStats();
        note(
            "dictionary given up after a page",
            pages.hasDictionaryEncodedPages()
                && pages.hasNonDictionaryEncodedPages()
                && chunk.getStatistics().getNumNulls() == 0);
      }
    }

    List<Integer> ids = rows.stream().map(IcebergReads::id).toList();
    assertThat(ids).isSorted();
    for (Witness witness : witnesses) {
      if (ids.contains(witness.id())) {
        note("pages skipped by a filter", parquet.checkFilter(witness, ids));
      }
    }
  }

  private ParquetReads onDisk(Table table, DataFile file) throws IOException {
    Path copy = scratch.resolve("copy.parquet");
    try (InputStream bytes = table.io().newInputFile(file.location()).newStream()) {
      Files.copy(bytes, copy, StandardCopyOption.REPLACE_EXISTING);
    }
    return new ParquetReads(copy);
  }

  private void note(String feature, boolean present) {
    if (present) {
      seen.add(feature);
    }
  }

  /**
   * Returns a file's metrics by name. The columns' sizes depend on the encoding, so they are left
   * out.
   */
  private static Map<String, Object> metrics(Table table, DataFile file) {
    Map<String, Object> all = new TreeMap<>(Map.of("rows", file.recordCount()));
    file.columnSizes().keySet().forEach(id -> all.put("has a size " + id, true));
    Map.of(
            "values ",
            file.valueCounts(),
            "nulls ",
            file.nullValueCounts(),
            "NaNs ",
            file.nanValueCounts())
        .forEach((name, counts) -> counts.forEach((id, count) -> all.put(name + id, count)));
    Map.of("lower ", file.lowerBounds(), "upper ", file.upperBounds())
        .forEach(
            (name, bounds) ->
                bounds.forEach(
                    (id, bound) ->
                        all.put(
                            name + id,
                            Conversions.fromByteBuffer(table.schema().findType(id), bound))));
    return all;
  }
}
