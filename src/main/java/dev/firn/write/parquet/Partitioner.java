package dev.firn.write.parquet;

import dev.firn.vector.DecimalVector;
import dev.firn.vector.LongVector;
import dev.firn.vector.RowBatch;
import dev.firn.vector.ValueVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Groups the rows of a batch by the partition that Iceberg's transforms give them. */
final class Partitioner {
  /** The values of a partition's fields. */
  record Partition(@Nullable Object[] values) implements StructLike {
    @Override
    public int size() {
      return values.length;
    }

    @Override
    public <T> @Nullable T get(int position, Class<T> type) {
      return type.cast(values[position]);
    }

    @Override
    public <T> void set(int position, T value) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Partition partition && Arrays.equals(values, partition.values);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(values);
    }
  }

  /** Some rows of a batch, in their order. */
  static final class Selection {
    int[] rows = new int[16];
    int count;

    private void add(int row) {
      if (count == rows.length) {
        rows = Arrays.copyOf(rows, 2 * count);
      }
      rows[count++] = row;
    }
  }

  private final Field[] fields;
  private final Selection everyRow = new Selection();

  Partitioner(Schema schema, PartitionSpec spec) {
    this.fields =
        spec.fields().stream().map(field -> new Field(schema, field)).toArray(Field[]::new);
    everyRow.rows = IntStream.range(0, RowBatch.MAX_ROWS).toArray();
  }

  /** Returns each partition's rows, in the order of the partitions' first rows. */
  Map<Partition, Selection> group(List<ValueVector> vectors, int rows) {
    Partition probe = new Partition(new Object[fields.length]);
    if (fields.length == 0) {
      everyRow.count = rows;
      return Map.of(probe, everyRow);
    }
    Map<Partition, Selection> groups = new LinkedHashMap<>();
    for (int row = 0; row < rows; row++) {
      for (int i = 0; i < fields.length; i++) {
        probe.values()[i] = fields[i].valueOf(vectors, row);
      }
      Selection selection = groups.get(probe);
      if (selection == null) {
        selection = new Selection();
        groups.put(new Partition(probe.values().clone()), selection);
      }
      selection.add(row);
    }
    return groups;
  }

  /**
   * One partition field. It caches results, because a transform of a time costs more than writing
   * the row.
   */
  private static final class Field {
    private static final int CACHE_SIZE = 1024;

    private final int position;
    private final Function<Object, @Nullable Object> transform;

    /** All values in one multiple of this unit have the same result. */
    private final long unit;

    private final long[] cachedKeys = new long[CACHE_SIZE];
    private final @Nullable Object[] cachedResults = new Object[CACHE_SIZE];

    @SuppressWarnings("unchecked") // The transform is bound to the column's type.
    Field(Schema schema, PartitionField field) {
      NestedField source = schema.findField(field.sourceId());
      // The source of a dropped partition field may have been dropped too.
      this.position = field.transform().isVoid() ? -1 : schema.columns().indexOf(source);
      this.transform =
          position < 0
              ? value -> null
              : ((Transform<Object, Object>) field.transform()).bind(source.type());
      this.unit =
          position < 0 || source.type().typeId() != Type.TypeID.TIMESTAMP
              ? 1
              : switch (field.transform().toString()) {
                case "hour" -> TimeUnit.HOURS.toMicros(1);
                case "day", "month", "year" -> TimeUnit.DAYS.toMicros(1);
                default -> 1;
              };
    }

    @Nullable Object valueOf(List<ValueVector> vectors, int row) {
      if (position < 0 || vectors.get(position).isNull(row)) {
        return null;
      }
      ValueVector vector = vectors.get(position);
      if (!(vector instanceof LongVector longs) || vector instanceof DecimalVector) {
        Object value = vector.get(row);
        return transform.apply(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
      }
      // Before 1970, Iceberg does not put every time of one day into the same partition.
      long key = longs.getLong(row) < 0 ? longs.getLong(row) : longs.getLong(row) / unit;
      int slot = Long.hashCode(key) & (CACHE_SIZE - 1);
      if (cachedResults[slot] == null || cachedKeys[slot] != key) {
        cachedKeys[slot] = key;
        cachedResults[slot] = transform.apply(vector.get(row));
      }
      return cachedResults[slot];
    }
  }
}
