package dev.firn.format;

import dev.firn.job.ReadSettings;
import java.io.IOException;
import java.util.Set;

/** Parquet, whose types are kept. */
final class ParquetFormat implements Format {

  @Override
  public ReadSettings.FileFormat id() {
    return ReadSettings.FileFormat.PARQUET;
  }

  @Override
  public Set<String> extensions() {
    return Set.of("parquet", "parq", "pq");
  }

  @Override
  public boolean recognises(Content content) throws IOException {
    return content.head().startsWith("PAR1\u0015");
  }

  @Override
  public Records open(Content content, Columns columns) throws IOException {
    return new ParquetRecords(content, ParquetInput.of(content), columns);
  }
}
