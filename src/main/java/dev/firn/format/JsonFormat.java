package dev.firn.format;

import dev.firn.job.ReadSettings;
import java.io.IOException;
import java.util.Set;

/** JSON Lines, one array, or values one after another. */
final class JsonFormat implements Format {

  @Override
  public ReadSettings.FileFormat id() {
    return ReadSettings.FileFormat.JSON;
  }

  @Override
  public Set<String> extensions() {
    return Set.of("json", "jsonl", "ndjson");
  }

  @Override
  public boolean recognises(Content content) throws IOException {
    return content.text().peek(1024).startsWithAny("{[");
  }

  @Override
  public Records open(Content content, Columns columns) throws IOException {
    return new JsonRecords(content, columns);
  }
}
