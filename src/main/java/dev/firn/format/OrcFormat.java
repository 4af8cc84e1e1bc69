package dev.firn.format;

import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;

/** ORC, whose types are kept. */
final class OrcFormat implements Format {
  /** Text can start with these letters too, but has no such bytes soon after. */
  private static final Pattern START = Pattern.compile("ORC(?s:.){0,40}?[\\x00\\x02-\\x08]");

  @Override
  public String name() {
    return "orc";
  }

  @Override
  public boolean isBinary() {
    return true;
  }

  @Override
  public Set<String> extensions() {
    return Set.of("orc");
  }

  @Override
  public boolean isSigned(Content content) {
    return START.matcher(content.head()).lookingAt();
  }

  @Override
  public Records open(Content content, Columns columns) throws IOException {
    RandomBytes bytes = content.random();
    return BadFile.guarding("ORC", () -> new OrcRecords(content, bytes, columns));
  }
}
