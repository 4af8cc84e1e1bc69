package dev.firn.source.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.Secret;
import dev.firn.format.FileReport;
import dev.firn.job.SourceSettings;
import dev.firn.source.Sources;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.Reads;
import dev.firn.testing.StandIn;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.SdkClientException;

/** Tests failures that a real S3 store produces only rarely, using a mock server on loopback. */
class S3FaultsTest {
  private static final byte[] BODY = "id,t\n1,a\n2,b\n3,c\n".getBytes(UTF_8);
  private static final SourceFile FILE =
      new SourceFile("s3://b/o/a.csv", "v1", BODY.length, Instant.EPOCH);

  private HttpServer server;
  private Source source;

  private void serve(HttpHandler handler) throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", handler);
    server.start();
    URI endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    source =
        Sources.open(
            new SourceSettings.S3(
                "b",
                "",
                null,
                endpoint,
                new SourceSettings.Keys(Secret.of("id"), Secret.of("key"), null)));
  }

  @AfterEach
  void stop() {
    source.close();
    server.stop(0);
  }

  /**
   * Sends headers that announce the rest of the body, sends at most {@code most} bytes of it, and
   * closes the connection.
   */
  private static void send(HttpExchange exchange, String etag, int most) throws IOException {
    String range = exchange.getRequestHeaders().getFirst("Range");
    int from = range == null ? 0 : Integer.parseInt(StringUtils.substringBetween(range, "=", "-"));
    exchange.getResponseHeaders().add("ETag", '"' + etag + '"');
    exchange.sendResponseHeaders(range == null ? 200 : 206, BODY.length - from);
    exchange.getResponseBody().write(BODY, from, Math.min(most, BODY.length - from));
    exchange.getResponseBody().flush();
    exchange.close();
  }

  private FileReport read() {
    return Reads.infer(source, FILE, Reads.settings());
  }

  @Test
  void theBucketsRegionIsFoundFromTheFirstAnswer() throws IOException {
    serve(
        exchange -> {
          if (exchange.getRequestHeaders().getFirst("Authorization").contains("/ap-south-1/s3/")) {
            send(exchange, "v1", BODY.length);
          } else {
            exchange.getResponseHeaders().add("x-amz-bucket-region", "ap-south-1");
            exchange.sendResponseHeaders(301, -1);
            exchange.close();
          }
        });
    // Use the SDK's own setting, because source.endpoint would turn off the detection of the
    // bucket's region.
    System.setProperty("aws.endpointUrlS3", "http://127.0.0.1:" + server.getAddress().getPort());
    var keys = new SourceSettings.Keys(Secret.of("id"), Secret.of("key"), null);
    try (Source amazon = Sources.open(new SourceSettings.S3("b", "", null, null, keys))) {
      assertThat(amazon.read(FILE, 0).readAllBytes()).isEqualTo(BODY);
    } finally {
      System.clearProperty("aws.endpointUrlS3");
    }
  }

  @Test
  void aPageOfAListingThatBreaksOffIsAskedForAgain() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    serve(
        exchange -> {
          boolean second = exchange.getRequestURI().getQuery().contains("continuation-token=next");
          byte[] page =
              """
     <ListBucketResult><Contents><Key>%s</Key><ETag>v</ETag><Size>1</Size>
     <LastModified>2026-01-01T00:00:00Z</LastModified></Contents>%s</ListBucketResult>"""
                  .formatted(
                      second ? "b" : "a",
                      second ? "" : "<NextContinuationToken>next</NextContinuationToken>")
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, page.length);
          exchange
              .getResponseBody()
              .write(page, 0, page.length - (requests.incrementAndGet() == 2 ? 10 : 0));
          exchange.getResponseBody().flush();
          exchange.close();
        });
    List<String> names = new ArrayList<>();
    source.list("", file -> names.add(file.name()));
    assertThat(names).containsExactly("a", "b");
    assertThat(requests).hasValue(3);
  }

  @Test
  void aLongListingIsDividedWithStartAfter() throws IOException {
    List<String> keys = IntStream.range(0, 300).mapToObj("o/é +%%%03d"::formatted).toList();
    AtomicInteger probes = new AtomicInteger();
    serve(
        exchange -> {
          Map<String, String> query = StandIn.form(exchange.getRequestURI().getRawQuery());
          probes.addAndGet(query.containsKey("start-after") ? 1 : 0);
          String after =
              query.getOrDefault("continuation-token", query.getOrDefault("start-after", ""));
          List<String> rest = keys.stream().filter(key -> key.compareTo(after) > 0).toList();
          StringBuilder xml =
              new StringBuilder("<ListBucketResult><EncodingType>url</EncodingType>");
          for (String key : rest.subList(0, Math.min(2, rest.size()))) {
            xml.append("<Contents><Key>" + URLEncoder.encode(key, UTF_8) + "</Key><ETag>v</ETag>")
                .append(
                    "<Size>1</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>");
          }
          if (rest.size() > 2) {
            xml.append("<NextContinuationToken>" + rest.get(1) + "</NextContinuationToken>");
          }
          byte[] page = xml.append("</ListBucketResult>").toString().getBytes(UTF_8);
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    List<String> listed = new ArrayList<>();
    source.list("o", file -> listed.add(source.key(file)));
    assertThat(listed).containsExactlyInAnyOrderElementsOf(keys).isNotEqualTo(keys);
    assertThat(probes.get()).isBetween(1, 10);
  }

  @Test
  void aBrokenDownloadIsResumed() throws IOException {
    serve(exchange -> send(exchange, "v1", 5));
    assertThat(source.read(FILE, 0).readAllBytes()).isEqualTo(BODY);
  }

  @Test
  void aDownloadThatKeepsBreakingFailsTheTaskAndDoesNotHoldTheFile() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    serve(exchange -> send(exchange, "v1", requests.getAndIncrement() == 0 ? 9 : 0));
    assertThatThrownBy(this::read)
        .isInstanceOf(Failure.class)
        .hasMessageContaining("broke off at byte 9");
  }

  @Test
  void aStoreThatIgnoresIfMatchIsCaught() throws IOException {
    serve(exchange -> send(exchange, "v2", BODY.length));
    assertThat(read()).isInstanceOf(FileReport.Changed.class);
  }

  @Test
  void aDirectoryBucketIsSaidToNeedASession() throws IOException {
    serve(
        exchange -> {
          byte[] error = "<Error><Code>AccessDenied</Code></Error>".getBytes(UTF_8);
          exchange.sendResponseHeaders(403, error.length);
          exchange.getResponseBody().write(error);
          exchange.close();
        });
    System.setProperty("aws.endpointUrlS3", "http://127.0.0.1:" + server.getAddress().getPort());
    var keys = new SourceSettings.Keys(Secret.of("id"), Secret.of("key"), null);
    var settings = new SourceSettings.S3("b--euw1-az1--x-s3", "", "eu-west-1", null, keys);
    try (Source amazon = Sources.open(settings)) {
      assertThatThrownBy(() -> amazon.list("", file -> {}))
          .hasMessageContaining("s3express:CreateSession on arn:aws:s3express:eu-west-1:")
          .hasMessageNotContaining("s3:ListBucket");
    } finally {
      System.clearProperty("aws.endpointUrlS3");
    }
    var noSuchHost = SdkClientException.create("", new UnknownHostException("s3express-euw1-az1"));
    assertThat(S3Failures.ofListing(settings, noSuchHost)).hasMessageContaining("source.region");
  }

  @Test
  void anArchivedObjectIsHeld() throws IOException {
    serve(
        exchange -> {
          byte[] error = "<Error><Code>InvalidObjectState</Code></Error>".getBytes(UTF_8);
          exchange.sendResponseHeaders(403, error.length);
          exchange.getResponseBody().write(error);
          exchange.close();
        });
    assertThat(((FileReport.Bad) read()).holdReason().reason())
        .contains("archived", "--retry-held");
  }
}
