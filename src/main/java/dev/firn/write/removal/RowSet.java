package dev.firn.write.removal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A set of rows, each named by a part (such as a data file) and its position in that part. A
 * scattered row takes about two bytes, and neighbouring rows take far less.
 */
public final class RowSet implements Serializable {
  private final Map<String, RoaringBitmap> byPart = new HashMap<>();

  /** Returns the rows that are in any of these sets. */
  public static RowSet union(List<RowSet> sets) {
    RowSet all = new RowSet();
    sets.forEach(set -> set.forEach((part, positions) -> all.positions(part).or(positions)));
    all.byPart.values().forEach(RoaringBitmap::runOptimize);
    return all;
  }

  public void add(String part, long position) {
    positions(part).add(Math.toIntExact(position));
  }

  private RoaringBitmap positions(String part) {
    return byPart.computeIfAbsent(part, unused -> new RoaringBitmap());
  }

  public boolean isEmpty() {
    return byPart.isEmpty();
  }

  public boolean hasPart(String part) {
    return byPart.containsKey(part);
  }

  public long size() {
    return byPart.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  void forEach(BiConsumer<String, RoaringBitmap> action) {
    byPart.forEach(action);
  }

  /** Sends the set to the executors. */
  public Shared share(SparkSession spark) {
    return share(spark, byPart);
  }

  static Shared share(SparkSession spark, Map<String, RoaringBitmap> byPart) {
    Map<String, byte[]> bytes = new HashMap<>();
    byPart.forEach(
        (part, positions) -> {
          ByteBuffer buffer = ByteBuffer.allocate(positions.serializedSizeInBytes());
          positions.serialize(buffer);
          bytes.put(part, buffer.array());
        });
    return new Shared(JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(bytes));
  }

  /**
   * A set that tasks can ask. Each task has its own copy of this object, which remembers the part
   * that it is reading.
   */
  public static final class Shared implements Serializable, AutoCloseable {
    private final Broadcast<Map<String, byte[]>> byPart;
    private transient @Nullable Object lastPart;
    private transient @Nullable ImmutableRoaringBitmap lastPositions;

    private Shared(Broadcast<Map<String, byte[]>> byPart) {
      this.byPart = byPart;
    }

    public boolean contains(String part, long position) {
      if (!part.equals(lastPart)) {
        turnTo(part, part);
      }
      return isInLastPart(position);
    }

    /** Does the same for a part in UTF-8, which need not be decoded for every row. */
    boolean contains(byte[] part, long position) {
      if (!(lastPart instanceof byte[] last && Arrays.equals(last, part))) {
        turnTo(new String(part, UTF_8), part.clone());
      }
      return isInLastPart(position);
    }

    private void turnTo(String part, Object asGiven) {
      byte[] bytes = byPart.value().get(part);
      lastPositions = bytes == null ? null : new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes));
      lastPart = asGiven;
    }

    private boolean isInLastPart(long position) {
      return lastPositions != null && lastPositions.contains(Math.toIntExact(position));
    }

    @Override
    public void close() {
      byPart.unpersist(false);
    }
  }
}
