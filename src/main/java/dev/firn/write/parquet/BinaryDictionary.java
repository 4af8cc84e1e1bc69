package dev.firn.write.parquet;

import java.util.Arrays;

/**
 * The distinct strings or binary values of a column chunk, in the PLAIN encoding, with a hash table
 * over them.
 */
final class BinaryDictionary {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int FIRST_SLOTS = 16;

  private final ByteSink plain = new ByteSink();

  /** The offset of each entry's length in {@code plain}, followed by the offset of the end. */
  private int[] offsets = new int[FIRST_SLOTS / 2 + 1];

  private int entries;

  /**
   * Linear probing. A slot has an entry's hash in its upper half, and one more than its index in
   * the lower.
   */
  private long[] slots = new long[FIRST_SLOTS];

  int entries() {
    return entries;
  }

  ByteSink plain() {
    return plain;
  }

  /** Returns the offset in {@link #plain} of an entry's bytes. */
  int start(int index) {
    return offsets[index] + Integer.BYTES;
  }

  int length(int index) {
    return offsets[index + 1] - start(index);
  }

  /** Returns the size of the first entries in the PLAIN encoding. */
  int bytesOfFirst(int count) {
    return offsets[count];
  }

  long memory() {
    return plain.bytes().length
        + (long) Integer.BYTES * offsets.length
        + (long) Long.BYTES * slots.length;
  }

  /** Returns the index of a value, after adding the value if it is new. */
  int indexOf(byte[] bytes, int start, int length) {
    int hash = hash(bytes, start, length);
    int mask = slots.length - 1;
    int slot = hash & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      int index = (int) slots[slot] - 1;
      if ((int) (slots[slot] >>> Integer.SIZE) == hash
          && Arrays.equals(
              plain.bytes(), start(index), offsets[index + 1], bytes, start, start + length)) {
        return index;
      }
    }
    plain.putWithLength(bytes, start, length);
    offsets[++entries] = plain.size();
    slots[slot] = (long) hash << Integer.SIZE | entries;
    if (2 * entries == slots.length) {
      grow();
    }
    return entries - 1;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    offsets = Arrays.copyOf(offsets, old.length + 1);
    int mask = slots.length - 1;
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> Integer.SIZE) & mask;
        while (slots[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        slots[slot] = entry;
      }
    }
  }

  private static int hash(byte[] bytes, int start, int length) {
    int end = start + length;
    int at = start;
    long hash = length;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = mix(hash ^ (long) ByteSink.LONGS.get(bytes, at));
    }
    long tail = 0;
    for (; at < end; at++) {
      tail = tail << Byte.SIZE | (bytes[at] & 0xff);
    }
    return (int) mix(mix(hash) ^ tail);
  }

  private static long mix(long value) {
    long product = value * GOLDEN_RATIO;
    return product ^ (product >>> Integer.SIZE);
  }
}
