package dev.firn.format;

import java.io.IOException;
import java.util.Set;

/** Parquet, whose types are kept. */
final class ParquetFormat implements Format {

  @Override
  public String name() {
    return "parquet";
  }

  @Override
  public boolean isBinary() {
    return true;
  }

  @Override
  public Set<String> extensions() {
    return Set.of("parquet", "parq", "pq");
  }

  @Override
  public boolean isSigned(Content content) {
    return content.head().startsWith("PAR1\u0015");
  }

  @Override
  public Records open(Content content, Columns columns) throws IOException {
    return new ParquetRecords(content, new ParquetInput(content.random()), columns);
  }
}
