package dev.firn.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.firn.job.Destination;
import dev.firn.job.Failure;
import dev.firn.job.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.util.PropertyUtil;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** Trades a programmatic access token for a session token. */
final class HorizonSignIn {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration USUAL_LIFE = Duration.ofHours(1);
  private static final Duration LARGEST_MARGIN = Duration.ofMinutes(5);
  private static final int MAX_QUOTED = 300;

  private static final RetryPolicy<HttpResponse<String>> WHEN_BUSY =
      RetryPolicy.<HttpResponse<String>>builder()
          .handle(IOException.class)
          .handleResultIf(answer -> answer != null && isBusy(answer.statusCode()))
          .withBackoff(Duration.ofMillis(250), Duration.ofSeconds(8))
          .withMaxRetries(4)
          .build();

  record Token(Secret value, Instant renewAt) {}

  private final Destination.Horizon horizon;
  private final URI endpoint;
  private final HttpClient http;

  HorizonSignIn(Destination.Horizon horizon) {
    this.horizon = horizon;
    this.endpoint = URI.create(horizon.uri() + "/v1/oauth/tokens");
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
    // The sign-in takes the same way out as Iceberg's own requests.
    String proxy = horizon.properties().get("rest.client.proxy.hostname");
    Integer port =
        PropertyUtil.propertyAsNullableInt(horizon.properties(), "rest.client.proxy.port");
    if (proxy != null && port != null) {
      client.proxy(ProxySelector.of(InetSocketAddress.createUnresolved(proxy, port)));
    }
    this.http = client.build();
  }

  Token signIn() {
    Instant asked = Instant.now();
    HttpResponse<String> answer = post();
    Map<String, Object> body = parse(answer.body());
    if (answer.statusCode() != 200 || !(body.get("access_token") instanceof String token)) {
      throw refusal(answer, body);
    }
    Secret.protect(token);
    Duration life =
        body.get("expires_in") instanceof Number seconds
            ? Duration.ofSeconds(seconds.longValue())
            : USUAL_LIFE;
    Duration margin = Collections.min(List.of(life.dividedBy(4), LARGEST_MARGIN));
    return new Token(Secret.of(token), asked.plus(life).minus(margin));
  }

  private HttpResponse<String> post() {
    String secret = URLEncoder.encode(horizon.pat().reveal(), UTF_8);
    Secret.protect(secret);
    // The whole token is the secret, colons and all, and there is no client id.
    String form =
        "grant_type=client_credentials&scope="
            + URLEncoder.encode("session:role:" + horizon.role(), UTF_8)
            + "&client_secret="
            + secret;
    HttpRequest.Builder builder = HttpRequest.newBuilder(endpoint);
    RESTUtil.configHeaders(horizon.properties())
        .forEach(
            (name, value) -> {
              if (!value.isEmpty()) {
                builder.header(name, value);
              }
            });
    HttpRequest request =
        builder
            .timeout(TIMEOUT)
            .setHeader("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form))
            .build();
    try {
      return Failsafe.with(WHEN_BUSY)
          .get(() -> http.send(request, HttpResponse.BodyHandlers.ofString()));
    } catch (FailsafeException e) {
      throw Failure.passing(
          "Could not reach Horizon at %s (%s). Check the network, and that destination.account is ORGANIZATION-ACCOUNT."
              .formatted(horizon.uri(), Failure.rootMessage(e)),
          e);
    }
  }

  private Failure refusal(HttpResponse<String> answer, Map<String, Object> body) {
    int status = answer.statusCode();
    String said = (status + " " + words(body)).strip();
    if (isBusy(status)) {
      return Failure.passing(
          "Horizon could not take the sign-in (%s). Run again later.".formatted(said));
    }
    if (status != 400 && status != 401 && status != 403) {
      return Failure.needsPerson(
          "%s gave no session token (%s). Check that destination.account is ORGANIZATION-ACCOUNT, or that destination.uri ends in /polaris/api/catalog."
              .formatted(endpoint, said));
    }
    return Failure.needsPerson(
        """
        Horizon refused the sign-in (%s). It is nearly always one of these:
        - The token has expired or was miscopied. Make a new one with ALTER USER ... ADD PROGRAMMATIC ACCESS TOKEN, and put it in destination.pat.
        - destination.role, %s, is not the token's ROLE_RESTRICTION, or is not granted to its user. Make them the same, in the same letter case.
        - The service user has no network policy. Set one on the account, or give the user an authentication policy with PAT_POLICY = (NETWORK_POLICY_EVALUATION = ENFORCED_NOT_REQUIRED)."""
            .formatted(said, horizon.role()));
  }

  /** Snowflake's own words, from an OAuth error or an Iceberg one. */
  private static String words(Map<String, Object> body) {
    Map<?, ?> error = body.get("error") instanceof Map<?, ?> inner ? inner : body;
    String words =
        Stream.of("error", "error_description", "message")
            .map(error::get)
            .filter(String.class::isInstance)
            .map(String.class::cast)
            .collect(joining(": "));
    return StringUtils.abbreviate(Secret.redact(words), MAX_QUOTED);
  }

  private static Map<String, Object> parse(String body) {
    try {
      return Objects.requireNonNullElse(JSON.std.mapFrom(body), Map.of());
    } catch (JacksonException emptyOrHtml) {
      return Map.of();
    }
  }

  private static boolean isBusy(int status) {
    return status == 429 || status >= 500;
  }
}
