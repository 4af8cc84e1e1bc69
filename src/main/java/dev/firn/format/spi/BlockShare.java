package dev.firn.format.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of a file that consists of independent <em>blocks</em>: Parquet's row groups or
 * ORC's stripes. The rows are divided into equal parts, and a block belongs to the part in which
 * its middle row lies. All tasks read the same footer, so each block is in exactly one share.
 */
public final class BlockShare {
  /** A block as the file's footer describes it. Reading the block takes {@code bytes} of heap. */
  public record Block(long rows, long bytes) {}

  /** The blocks from {@code first} up to {@code end}, which have {@code rows} rows in all. */
  public record Range(int first, int end, long rowsBefore, long rows) {
    static Range of(List<Block> blocks, int first, int end) {
      return new Range(
          first, end, rowsOf(blocks.subList(0, first)), rowsOf(blocks.subList(first, end)));
    }
  }

  private final int number;
  private final int count;
  private final long largestBlock;
  private @Nullable Range taken;

  /**
   * Creates one of {@code count} shares.
   *
   * @param largestBlock the size in bytes above which a block keeps its file from being divided,
   *     because several tasks might not have memory for such a block each
   */
  public BlockShare(int number, int count, long largestBlock) {
    this.number = number;
    this.count = count;
    this.largestBlock = largestBlock;
  }

  public boolean isFirst() {
    return number == 0;
  }

  /**
   * Returns the blocks that the file's format has taken as this share, or null if the file is not
   * divided. The first share then stands for the whole file, and the others for nothing.
   */
  public @Nullable Range taken() {
    return taken;
  }

  /** Returns this share of a file's blocks, or all the blocks if they cannot be divided. */
  Range take(List<Block> blocks) {
    if (blocks.stream().anyMatch(block -> block.rows < 0 || block.bytes > largestBlock)) {
      return Range.of(blocks, 0, blocks.size());
    }
    taken = Range.of(blocks, firstBlockOf(number, blocks), firstBlockOf(number + 1, blocks));
    return taken;
  }

  private int firstBlockOf(int share, List<Block> blocks) {
    if (share == count) {
      return blocks.size();
    }
    double firstRow = (double) rowsOf(blocks) / count * share;
    double rowsBefore = 0;
    int first = 0;
    while (first < blocks.size() && rowsBefore + blocks.get(first).rows / 2.0 < firstRow) {
      rowsBefore += blocks.get(first++).rows;
    }
    return first;
  }

  private static long rowsOf(List<Block> blocks) {
    return blocks.stream().mapToLong(Block::rows).sum();
  }
}
