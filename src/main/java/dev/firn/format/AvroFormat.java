package dev.firn.format;

import java.util.Set;

/** Avro's container files, whose types are kept. */
final class AvroFormat implements Format {
  static final String MAGIC = "Obj\u0001";

  @Override
  public String name() {
    return "avro";
  }

  @Override
  public boolean isBinary() {
    return true;
  }

  @Override
  public Set<String> extensions() {
    return Set.of("avro");
  }

  @Override
  public boolean isSigned(Content content) {
    return content.head().startsWith(MAGIC) && content.head().contains("avro.");
  }

  @Override
  public Records open(Content content, Columns columns) {
    return BadFile.guarding("Avro", () -> new AvroRecords(content, columns));
  }
}
