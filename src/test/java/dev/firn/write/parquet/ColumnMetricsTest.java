package dev.firn.write.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class ColumnMetricsTest {
  /** If the bounds still referred to the value, overwriting it would change them. */
  @Test
  void theBoundsDoNotKeepALongValueInMemory() {
    ColumnMetrics column =
        new ColumnMetrics(1, Types.StringType.get(), MetricsModes.Truncate.withLength(2), false);
    byte[] value = "😀".repeat(1000).getBytes(UTF_8);

    column.addBound(ByteBuffer.wrap(value));
    Arrays.fill(value, (byte) 'x');

    Metrics metrics = ColumnMetrics.of(1, List.of(column));
    assertThat(UTF_8.decode(metrics.lowerBounds().get(1)).toString()).isEqualTo("😀😀");
    assertThat(UTF_8.decode(metrics.upperBounds().get(1)).toString()).isEqualTo("😀😁");
  }
}
