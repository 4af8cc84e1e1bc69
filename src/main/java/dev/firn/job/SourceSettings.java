package dev.firn.job;

import java.io.Serializable;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Where the files are. */
public sealed interface SourceSettings extends Serializable {

  /** Ends in a slash and is not percent-encoded. Every file's URL starts with it. */
  String url();

  /** A folder of this machine, by its absolute path. */
  record Folder(String path) implements SourceSettings {
    @Override
    public String url() {
      return "file://" + (path.endsWith("/") ? path : path + "/");
    }
  }

  /**
   * A prefix in a bucket.
   *
   * @param prefix empty, or ending in a slash
   * @param keys null for the AWS default credential chain
   */
  record S3(
      String bucket,
      String prefix,
      @Nullable String region,
      @Nullable URI endpoint,
      @Nullable Keys keys)
      implements SourceSettings {
    @Override
    public String url() {
      return "s3://" + bucket + "/" + prefix;
    }
  }

  record Keys(Secret accessKeyId, Secret secretAccessKey, @Nullable Secret sessionToken)
      implements Serializable {}
}
