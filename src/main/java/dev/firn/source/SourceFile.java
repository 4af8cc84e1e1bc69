package dev.firn.source;

import java.io.Serializable;
import java.time.Instant;

/**
 * One version of a file.
 *
 * @param url not percent-encoded
 * @param version the ETag; where there is none, the size and modification time
 */
public record SourceFile(String url, String version, long size, Instant modified)
    implements Serializable {

  /** One of which nothing is known but where it lies. */
  static SourceFile at(String url) {
    return new SourceFile(url, "", 0, Instant.EPOCH);
  }

  public String name() {
    return url.substring(url.lastIndexOf('/') + 1);
  }
}
