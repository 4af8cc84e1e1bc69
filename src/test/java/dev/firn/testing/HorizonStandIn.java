package dev.firn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.sts.model.Credentials;
import tools.jackson.jr.ob.JSON;

/**
 * A thin layer over Iceberg's REST server that behaves as Horizon is documented to, and can fail on
 * cue.
 */
public final class HorizonStandIn implements AutoCloseable {
  public static final String PAT = "ver:1-hint:4711-ETMsDgAAAZ+made/up=";
  public static final String DATABASE = "FIRN_DEMO";
  public static final String ROLE = "FIRN_ROLE";

  private static final String ROOT = "/polaris/api/catalog";
  private static final Pattern KEPT_PROPERTY =
      Pattern.compile("format-version|write\\.(delete|update|merge)\\.mode");
  private static final Pattern KEPT_SUMMARY =
      Pattern.compile("operation|(added|deleted|removed|total)-.*");

  /** An answer. A status of 0 closes the connection without one. */
  public record Reply(int status, String body, Map<String, String> headers) {
    public static final Reply LOST = new Reply(0, "", Map.of());

    /** Makes Iceberg's client send the same request again. */
    public static final Reply SEND_AGAIN = new Reply(503, "", Map.of("Retry-After", "1"));

    public static Reply error(int status, String type, String message) {
      return json(
          status, Map.of("error", Map.of("message", message, "type", type, "code", status)));
    }

    static Reply json(int status, Map<String, ?> body) {
      return new Reply(status, JSON.std.asString(body), Map.of());
    }
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpClient backend =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI backendUri = RestCatalog.uri();
  private final Map<String, Instant> sessions = new ConcurrentHashMap<>();
  private final Map<String, Function<Supplier<Reply>, Reply>> commitFaults =
      new ConcurrentHashMap<>();
  private final Queue<Reply> signInFaults = new ConcurrentLinkedQueue<>();
  private final List<String> secrets = new CopyOnWriteArrayList<>(List.of(PAT));
  public final AtomicInteger signIns = new AtomicInteger();
  public final AtomicInteger expiredRequests = new AtomicInteger();
  public final AtomicInteger commits = new AtomicInteger();
  public volatile Duration tokenLife = Duration.ofHours(1);
  public volatile boolean mayCreate = true;
  public volatile boolean busy;

  public HorizonStandIn() {
    server = Programs.unchecked(() -> HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0));
    server.createContext(ROOT, this::handle);
    server.setExecutor(threads);
    server.start();
  }

  public String uri() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + ROOT;
  }

  /** The destination of a job, with the token in SNOWFLAKE_PAT. */
  public Map<String, Object> destination() {
    return new HashMap<>(
        Map.of(
            "type",
            "horizon",
            "uri",
            uri(),
            "database",
            DATABASE,
            "role",
            ROLE,
            "region",
            "AWS_US_EAST_1",
            "pat",
            "${SNOWFLAKE_PAT}"));
  }

  /** Handles the next commit of a snapshot to a table. The fault is given the means to apply it. */
  public void onNextCommit(String table, Function<Supplier<Reply>, Reply> fault) {
    commitFaults.put(table, fault);
  }

  public void onNextSignIn(Reply reply) {
    signInFaults.add(reply);
  }

  public void endSessions() {
    sessions.clear();
  }

  /** The access token, and every session token and storage secret handed out. */
  public List<String> secrets() {
    return secrets;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = route(exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      if (reply.status() != 0) {
        byte[] body = reply.body().getBytes(UTF_8);
        reply.headers().forEach(exchange.getResponseHeaders()::add);
        exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Reply route(HttpExchange exchange, String body) {
    String path = StringUtils.substringAfter(exchange.getRequestURI().toString(), ROOT);
    if (path.equals("/v1/oauth/tokens")) {
      return signIn(body);
    }
    Instant expiry =
        sessions.get(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
    if (expiry == null || Instant.now().isAfter(expiry)) {
      expiredRequests.incrementAndGet();
      return Reply.error(401, "NotAuthorizedException", "The session token is not valid");
    }
    if (busy) {
      return Reply.error(502, "BadGateway", "Try later");
    }
    if (path.equals("/v1/config?warehouse=" + DATABASE)) {
      return Reply.json(200, Map.of("defaults", Map.of(), "overrides", Map.of("prefix", DATABASE)));
    }
    if (!path.startsWith("/v1/" + DATABASE + "/")) {
      return Reply.error(404, "NotFoundException", "No such database");
    }
    String method = exchange.getRequestMethod();
    String inner = "/v1" + path.substring(("/v1/" + DATABASE).length());
    Reply reply =
        method.equals("POST") ? post(inner, JSON.std.mapFrom(body)) : forward(method, inner, "");
    boolean wantsCredentials =
        "vended-credentials"
            .equals(exchange.getRequestHeaders().getFirst("X-Iceberg-Access-Delegation"));
    boolean isCommit = method.equals("POST") && !inner.endsWith("/tables");
    return wantsCredentials && !isCommit && reply.body().contains("\"metadata-location\"")
        ? vend(reply)
        : reply;
  }

  private Reply signIn(String body) {
    Map<String, String> form =
        Stream.of(body.split("&"))
            .collect(
                Collectors.toMap(
                    pair -> StringUtils.substringBefore(pair, "="),
                    pair -> URLDecoder.decode(StringUtils.substringAfter(pair, "="), UTF_8)));
    Reply fault = signInFaults.poll();
    if (fault != null) {
      return fault;
    }
    if (!form.keySet().equals(Set.of("grant_type", "scope", "client_secret"))
        || !form.get("grant_type").equals("client_credentials")) {
      return Reply.json(
          400,
          Map.of(
              "error",
              "invalid_request",
              "error_description",
              "Unexpected fields " + form.keySet()));
    }
    if (!form.get("client_secret").equals(PAT)) {
      return Reply.json(
          401,
          Map.of(
              "error",
              "invalid_client",
              "error_description",
              "Not a valid token: " + form.get("client_secret")));
    }
    if (!form.get("scope").equals("session:role:" + ROLE)) {
      return Reply.json(
          400, Map.of("error", "invalid_scope", "error_description", "The scope is invalid"));
    }
    String token = "session-" + UUID.randomUUID();
    secrets.add(token);
    sessions.put("Bearer " + token, Instant.now().plus(tokenLife));
    signIns.incrementAndGet();
    return Reply.json(
        200,
        Map.of("access_token", token, "token_type", "Bearer", "expires_in", tokenLife.toSeconds()));
  }

  private Reply post(String path, Map<String, Object> request) {
    if (request.containsKey("updates")) {
      return commit(path, request);
    }
    if (!mayCreate) {
      return Reply.error(403, "ForbiddenException", "Authorization failed");
    }
    if (request.get("location") != null || Boolean.TRUE.equals(request.get("stage-create"))) {
      return Reply.error(
          400, "BadRequestException", "A location or a staged create is not supported");
    }
    keepOnly(KEPT_PROPERTY, request.get("properties"));
    return forward("POST", path, JSON.std.asString(request));
  }

  private Reply commit(String path, Map<String, Object> request) {
    boolean addsSnapshot = false;
    for (Map<String, Object> update : Json.objects(request.get("updates"))) {
      Map<String, Object> summary = Json.object(Json.object(update.get("snapshot")).get("summary"));
      if (summary.containsKey("added-equality-deletes")
          || update.get("action").equals("set-location")) {
        return Reply.error(
            400, "BadRequestException", "Equality deletes and locations are not supported");
      }
      addsSnapshot |= !summary.isEmpty();
      keepOnly(KEPT_SUMMARY, summary);
      keepOnly(KEPT_PROPERTY, update.get("updates"));
    }
    commits.incrementAndGet();
    Supplier<Reply> apply =
        () ->
            forward(
                "POST", path, JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asString(request));
    var fault =
        addsSnapshot ? commitFaults.remove(StringUtils.substringAfterLast(path, "/")) : null;
    return fault == null ? apply.get() : fault.apply(apply);
  }

  private static void keepOnly(Pattern kept, Object map) {
    Json.object(map).keySet().removeIf(key -> !kept.matcher(key).matches());
  }

  /** Adds credentials that reach only this table's files, and no way to renew them. */
  private Reply vend(Reply loaded) {
    Map<String, Object> body = JSON.std.mapFrom(loaded.body());
    String files =
        Json.object(body.get("metadata")).get("location").toString().substring("s3://".length())
            + "/*";
    Credentials keys =
        Minio.get()
            .assumeRole(
                Minio.policy(
                    Map.of(
                        "s3:GetObject", files, "s3:PutObject", files, "s3:DeleteObject", files)));
    secrets.add(keys.secretAccessKey());
    body.put(
        "config",
        Map.of(
            "s3.access-key-id", keys.accessKeyId(),
            "s3.secret-access-key", keys.secretAccessKey(),
            "s3.session-token", keys.sessionToken(),
            "s3.endpoint", Minio.get().endpoint().toString(),
            "s3.path-style-access", "true"));
    return Reply.json(200, body);
  }

  private Reply forward(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(backendUri.resolve(path))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> answer =
        Programs.unchecked(() -> backend.send(request, HttpResponse.BodyHandlers.ofString()));
    return new Reply(answer.statusCode(), answer.body(), Map.of());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
