package dev.firn.vector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

/** Tests that a batch takes little memory, whatever the shape of its rows. */
class RowBatchTest {
  @Test
  void everyFieldOfAListsItemsCountsTowardsTheSizeOfTheBatch() {
    Type item =
        Types.StructType.of(
            IntStream.range(0, 200)
                .mapToObj(i -> NestedField.optional(i, "f" + i, Types.LongType.get()))
                .toList());
    RowBatch batch = RowBatch.of(List.of(Types.ListType.ofOptional(200, item)), null);

    batch.vector(0).put(0, Collections.nCopies(1000, new Object[200]));
    batch.keepRow();

    assertThat(batch.isFull()).isTrue();
  }

  @Test
  void columnsThatTakeTurnsToHaveALongValueDoNotAllKeepRoomForIt() {
    int columns = 50;
    RowBatch batch = RowBatch.of(Collections.<Type>nCopies(columns, Types.BinaryType.get()), null);

    for (int column = 0; column < columns; column++) {
      batch.vector(column).put(0, new byte[1 << 20]);
      batch.keepRow();
      batch.reset();
    }

    assertThat(
            IntStream.range(0, columns)
                .map(column -> ((BytesVector) batch.vector(column)).bytes().length)
                .sum())
        .isLessThan(3 << 20);
  }
}
