package dev.firn.bench;

import dev.firn.testing.Minio;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where contestants read an input.
 *
 * @param settings the source of firn's job
 * @param sparkUrl the same place for the script, ending in a slash
 */
record Origin(Map<String, String> settings, String sparkUrl, Map<String, String> sparkSettings) {
  static final String PREFIX = "data/";

  private static final Map<Input, String> BUCKETS = new HashMap<>();

  static Origin local(Path folder) {
    return new Origin(Map.of("url", folder.toString()), folder + "/", Map.of());
  }

  /** The endpoint is MinIO's, or that of a proxy in front of it. */
  static Origin inMinio(Input input, URI endpoint) {
    return inBucket(BUCKETS.computeIfAbsent(input, Origin::newBucket), endpoint);
  }

  static Origin inBucket(String bucket, URI endpoint) {
    return new Origin(
        Minio.source("s3://" + bucket + "/" + PREFIX, endpoint),
        "s3a://" + bucket + "/" + PREFIX,
        Map.of(
            "spark.hadoop.fs.s3a.endpoint",
            endpoint.toString(),
            "spark.hadoop.fs.s3a.endpoint.region",
            "us-east-1",
            "spark.hadoop.fs.s3a.path.style.access",
            "true",
            "spark.hadoop.fs.s3a.access.key",
            Minio.USER,
            "spark.hadoop.fs.s3a.secret.key",
            Minio.PASSWORD));
  }

  private static String newBucket(Input input) {
    Path folder = InputFiles.folder(input);
    String bucket = Minio.get().newBucket();
    upload(bucket, folder, InputFiles.under(folder));
    return bucket;
  }

  /** Each file keeps its path below the folder. */
  static void upload(String bucket, Path folder, List<Path> files) {
    for (Path file : files) {
      String key = PREFIX + folder.relativize(file);
      Minio.get().s3().putObject(request -> request.bucket(bucket).key(key), file);
    }
  }
}
