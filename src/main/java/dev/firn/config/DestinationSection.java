package dev.firn.config;

import dev.firn.job.Destination;
import dev.firn.job.Secret;
import dev.firn.schema.Fault;
import java.net.URI;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code destination:}. */
final class DestinationSection {
  private static final String COMMON_KEYS = "type namespace properties ";
  private static final String AN_ADDRESS = "an http:// or https:// address";
  private static final Pattern ACCOUNT =
      Pattern.compile("(?:https://)?([\\w.-]+?)(?:\\.snowflakecomputing\\.com/?)?");
  private static final Pattern AWS_REGION =
      Pattern.compile("(?:\\w+\\.)?(?:aws-)?([a-z]{2}(?:-[a-z]+)+-\\d+)");
  private static final Pattern SECRET_PROPERTY =
      Pattern.compile("(?i)secret|password|token$|sas-token|credential$|[.-]key$|authorization");

  private DestinationSection() {}

  static Optional<Destination> read(Section destination) {
    String type = destination.text("type").orElse("local");
    return switch (type.toLowerCase(Locale.ROOT)) {
      case "local" -> local(destination);
      case "rest" -> Optional.of(rest(destination));
      case "horizon" -> Optional.of(horizon(destination));
      case "glue", "s3tables", "custom" ->
          throw destination.problem(
              "type",
              type + " is not supported by this version of firn. Use local, horizon or rest.");
      default ->
          throw destination.problem(
              "type", "must be local, horizon or rest, not %s.".formatted(Fault.quote(type)));
    };
  }

  private static Optional<Destination> local(Section destination) {
    if (!destination.has("type") && Stream.of("account", "pat", "uri").anyMatch(destination::has)) {
      throw destination.missing("type", "These keys belong to type: horizon or type: rest.");
    }
    destination.allowing(COMMON_KEYS + "warehouse", "");
    return destination
        .path("warehouse")
        .map(warehouse -> new Destination.Local(warehouse, properties(destination)));
  }

  private static Destination rest(Section destination) {
    destination.allowing(COMMON_KEYS + "uri warehouse credential token scope", "");
    if (destination.has("credential") && destination.has("token")) {
      throw destination.problem("token", "cannot be used with credential. Keep one.");
    }
    return new Destination.Rest(
        destination
            .value("uri", Values::httpUrl, AN_ADDRESS)
            .orElseThrow(() -> destination.missing("uri", "Give the catalog's address.")),
        destination.text("warehouse").orElse(null),
        destination.secret("credential").orElse(null),
        destination.secret("token").orElse(null),
        destination.text("scope").orElse(null),
        properties(destination));
  }

  private static Destination horizon(Section destination) {
    destination.allowing(
        COMMON_KEYS + "account uri database role region pat",
        "user private_key passphrase oauth_token oidc_token_file");
    Optional<URI> byAccount =
        destination.value(
            "account",
            DestinationSection::accountUri,
            "an account identifier such as myorg-myaccount");
    return new Destination.Horizon(
        destination
            .value("uri", Values::httpUrl, AN_ADDRESS)
            .or(() -> byAccount)
            .orElseThrow(
                () ->
                    destination.missing(
                        "account", "Give it as ORGANIZATION-ACCOUNT, or give uri.")),
        destination
            .text("database")
            .orElseThrow(
                () ->
                    destination.missing("database", "Name the Snowflake database for the tables.")),
        destination
            .text("role")
            .orElseThrow(
                () ->
                    destination.missing("role", "Name the role that the token is restricted to.")),
        destination
            .value(
                "region",
                DestinationSection::awsRegion,
                "an AWS region such as AWS_AP_SOUTH_1 or ap-south-1")
            .orElse(null),
        destination
            .secret("pat")
            .orElseThrow(
                () ->
                    destination.missing(
                        "pat", "Give a programmatic access token, as in pat: ${SNOWFLAKE_PAT}.")),
        properties(destination));
  }

  private static @Nullable URI accountUri(String account) {
    Matcher match = ACCOUNT.matcher(account.strip().toLowerCase(Locale.ROOT));
    // Snowflake's certificates do not cover a host name with underscores.
    return match.matches()
        ? Values.httpUrl(
            "https://"
                + match.group(1).replace('_', '-')
                + ".snowflakecomputing.com/polaris/api/catalog")
        : null;
  }

  private static @Nullable String awsRegion(String region) {
    Matcher match = AWS_REGION.matcher(region.strip().toLowerCase(Locale.ROOT).replace('_', '-'));
    return match.matches() ? match.group(1) : null;
  }

  private static Map<String, String> properties(Section destination) {
    Section section = destination.section("properties");
    Map<String, String> properties = new LinkedHashMap<>();
    for (String key : section.keys()) {
      String value = section.text(key).orElse("");
      if (SECRET_PROPERTY.matcher(key).find()) {
        Secret.protect(value);
      }
      properties.put(key, value);
    }
    return Collections.unmodifiableMap(properties);
  }
}
