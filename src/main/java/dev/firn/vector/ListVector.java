package dev.firn.vector;

import dev.firn.schema.value.MapValue;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;

/**
 * A vector of lists or maps. A row's items are consecutive rows of the vector of elements, or of
 * the vectors of keys and values.
 */
public final class ListVector extends ValueVector {
  private final List<ValueVector> items;
  private final int itemBytes;
  private int[] starts;
  private int[] lengths;
  private int itemCount;
  private int itemCapacity;

  ListVector(Type.TypeID typeId, List<ValueVector> items, int capacity) {
    super(typeId, capacity);
    this.items = items;
    this.itemBytes = items.stream().mapToInt(ValueVector::bytesPerRow).sum();
    this.starts = new int[capacity];
    this.lengths = new int[capacity];
    this.itemCapacity = capacity;
  }

  @Override
  public List<ValueVector> children() {
    return items;
  }

  public int itemCount() {
    return itemCount;
  }

  public int start(int row) {
    return starts[row];
  }

  public int length(int row) {
    return lengths[row];
  }

  /**
   * Sets a row to a list of nulls, and returns the row of {@link #children} at which the caller
   * sets the first item.
   */
  public int putList(int row, int length) {
    starts[row] = itemCount;
    lengths[row] = length;
    present[row] = true;
    itemCount = Math.addExact(itemCount, length);
    if (itemCount > itemCapacity) {
      itemCapacity = Math.max(itemCount, 2 * itemCapacity);
      items.forEach(vector -> vector.grow(itemCapacity));
    }
    return starts[row];
  }

  @Override
  public void put(int row, Object value) {
    if (value instanceof MapValue map) {
      int first = putList(row, map.keys().size());
      putAll(items.get(0), first, map.keys());
      putAll(items.get(1), first, map.values());
    } else {
      List<?> list = (List<?>) value;
      putAll(items.get(0), putList(row, list.size()), list);
    }
  }

  private static void putAll(ValueVector vector, int first, List<?> values) {
    int row = first;
    for (Object value : values) {
      if (value != null) {
        vector.put(row, value);
      }
      row++;
    }
  }

  @Override
  void reset() {
    super.reset();
    items.forEach(ValueVector::reset);
    itemCount = 0;
  }

  @Override
  void grow(int capacity) {
    super.grow(capacity);
    starts = Arrays.copyOf(starts, capacity);
    lengths = Arrays.copyOf(lengths, capacity);
  }

  @Override
  long variableBytes() {
    long bytes = (long) itemCount * itemBytes;
    for (ValueVector vector : items) {
      bytes += vector.variableBytes();
    }
    return bytes;
  }
}
