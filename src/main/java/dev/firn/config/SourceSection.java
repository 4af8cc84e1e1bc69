package dev.firn.config;

import dev.firn.job.Secret;
import dev.firn.job.SourceSettings;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads {@code source:}. */
final class SourceSection {
  private static final String S3_KEYS =
      "region endpoint access_key_id secret_access_key session_token";
  private static final Pattern S3_URL =
      Pattern.compile("s3://([\\w.-]+)(?:/(.*))?", Pattern.DOTALL);

  private SourceSection() {}

  static Optional<SourceSettings> read(Section source) {
    source.allowing(
        "url " + S3_KEYS,
        "role_arn external_id requester_pays=false stream_depth=1 queue_url queue_endpoint");
    if (source.keys().isEmpty()) {
      return Optional.empty();
    }
    String url =
        source
            .text("url")
            .orElseThrow(
                () -> source.missing("url", "Give s3://bucket/prefix/ or a local folder."));
    Matcher s3 = S3_URL.matcher(url);
    if (s3.matches()) {
      return Optional.of(s3(source, s3.group(1), Objects.toString(s3.group(2), "")));
    }
    Path folder =
        source
            .value(
                "url",
                text -> Values.path(text, source.folder("url")),
                "s3://bucket/prefix/ or a local folder")
            .orElseThrow();
    for (String key : StringUtils.split(S3_KEYS)) {
      if (source.has(key)) {
        throw source.problem(
            key,
            "applies only to an s3:// source, and source.url is a local folder. Remove it, or correct the URL.");
      }
    }
    return Optional.of(new SourceSettings.Folder(folder.toString()));
  }

  private static SourceSettings s3(Section source, String bucket, String prefix) {
    return new SourceSettings.S3(
        bucket,
        prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/",
        source.text("region").orElse(null),
        source
            .value("endpoint", Values::httpUrl, "an address such as http://127.0.0.1:9000")
            .orElse(null),
        keys(source));
  }

  private static SourceSettings.@Nullable Keys keys(Section source) {
    Optional<Secret> id = source.secret("access_key_id");
    Optional<Secret> secret = source.secret("secret_access_key");
    Optional<Secret> token = source.secret("session_token");
    if (id.isEmpty() && secret.isEmpty() && token.isEmpty()) {
      return null;
    }
    String hint =
        "Give both access_key_id and secret_access_key, or no keys for the AWS credential chain.";
    return new SourceSettings.Keys(
        id.orElseThrow(() -> source.missing("access_key_id", hint)),
        secret.orElseThrow(() -> source.missing("secret_access_key", hint)),
        token.orElse(null));
  }
}
