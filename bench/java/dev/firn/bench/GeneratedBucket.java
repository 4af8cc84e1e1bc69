package dev.firn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.firn.source.spi.SourceFile;
import dev.firn.testing.Programs;
import dev.firn.testing.StandIn;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;

/**
 * A fake S3 server on loopback, for a bucket with too many files to store. The bucket has a folder
 * for each day, with a thousand files in each. The listing is generated on demand, and only the
 * files that were added with {@link #put} can be read.
 */
final class GeneratedBucket implements AutoCloseable {
  static final String NAME = "history";

  private static final int FILES_A_DAY = 1000;
  private static final int PAGE = 1000;
  private static final LocalDate FIRST_DAY = LocalDate.of(2020, 1, 1);
  private static final long FIRST_SECOND = FIRST_DAY.toEpochDay() * 86_400;

  private final Map<Integer, byte[]> contents = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final AtomicInteger pages = new AtomicInteger();
  private volatile int size;
  private volatile Duration pageLatency = Duration.ZERO;

  GeneratedBucket() {
    server = Programs.unchecked(() -> HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0));
    server.createContext("/" + NAME, this::handle);
    server.setExecutor(threads);
    server.start();
  }

  URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Adds a readable file at the end of the listing. */
  void put(byte[] content) {
    contents.put(size, content);
    growTo(size + 1);
  }

  /** Grows the listing to this total number of files. The added files cannot be read. */
  void growTo(int files) {
    size = files;
  }

  /** Makes each page of a listing take this much longer. */
  void delayPagesBy(Duration latency) {
    pageLatency = latency;
  }

  /** Returns the number of listing requests since the last call. */
  int takePageCount() {
    return pages.getAndSet(0);
  }

  /** Returns the file with this number. Files are numbered from 0, in the order of their keys. */
  SourceFile file(int number) {
    SplittableRandom random = new SplittableRandom(number);
    HexFormat hex = HexFormat.of();
    byte[] content = contents.get(number);
    return new SourceFile(
        "s3://" + NAME + "/" + key(number),
        hex.toHexDigits(random.nextLong()) + hex.toHexDigits(random.nextLong()),
        content == null ? 14_000 + random.nextInt(2000) : content.length,
        Instant.ofEpochSecond(FIRST_SECOND + number * 86_400L / FILES_A_DAY));
  }

  private static String key(int number) {
    String digits = StringUtils.leftPad(Integer.toString(number), 8, '0');
    LocalDate day = FIRST_DAY.plusDays(number / FILES_A_DAY);
    return InputLocation.PREFIX + Input.STREAM + "/" + day + "/part-" + digits + ".csv";
  }

  /** Returns the number of the first file whose key sorts at or after this text. */
  private int firstFrom(String text) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (key(middle).compareTo(text) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String key = StringUtils.substringAfter(exchange.getRequestURI().getPath(), NAME + "/");
      int number = firstFrom(key);
      if (!exchange.getRequestMethod().equals("GET")
          || exchange.getRequestHeaders().containsKey("Range")) {
        exchange.sendResponseHeaders(501, -1);
      } else if (key.isEmpty()) {
        pages.incrementAndGet();
        Programs.pause(pageLatency);
        send(exchange, page(StandIn.form(exchange.getRequestURI().getRawQuery())).getBytes(UTF_8));
      } else if (contents.containsKey(number) && key(number).equals(key)) {
        exchange.getResponseHeaders().add("ETag", '"' + file(number).version() + '"');
        send(exchange, contents.get(number));
      } else {
        exchange.sendResponseHeaders(403, -1);
      }
    }
  }

  private static void send(HttpExchange exchange, byte[] body) throws IOException {
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
  }

  /**
   * Returns the XML response to a ListObjectsV2 request. A continuation token is the number of the
   * next file.
   */
  private String page(Map<String, String> query) {
    String prefix = query.getOrDefault("prefix", "");
    String delimiter = query.getOrDefault("delimiter", "");
    boolean encoded = "url".equals(query.get("encoding-type"));
    int maxKeys = Math.min(PAGE, Integer.parseInt(query.getOrDefault("max-keys", "" + PAGE)));
    int end = firstFrom(prefix + Character.MAX_VALUE);
    int next =
        query.containsKey("continuation-token")
            ? Integer.parseInt(query.get("continuation-token"))
            : Math.max(firstFrom(prefix), firstFrom(query.getOrDefault("start-after", "") + '\0'));
    StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    xml.append("<ListBucketResult xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
    int count = 0;
    for (; next < end && count < maxKeys; count++) {
      String key = key(next);
      int delimiterAt = delimiter.isEmpty() ? -1 : key.indexOf(delimiter, prefix.length());
      if (delimiterAt < 0) {
        appendObject(xml, encodeKey(key, encoded), file(next++));
      } else {
        String folder = key.substring(0, delimiterAt + delimiter.length());
        element(xml, "CommonPrefixes", "<Prefix>" + encodeKey(folder, encoded) + "</Prefix>");
        next = firstFrom(folder + Character.MAX_VALUE);
      }
    }
    element(xml, "Name", NAME);
    element(xml, "Prefix", encodeKey(prefix, encoded));
    element(xml, "KeyCount", count);
    element(xml, "MaxKeys", maxKeys);
    element(xml, "IsTruncated", next < end);
    if (next < end) {
      element(xml, "NextContinuationToken", next);
    }
    if (encoded) {
      element(xml, "EncodingType", "url");
    }
    return xml.append("</ListBucketResult>").toString();
  }

  private static void appendObject(StringBuilder xml, String key, SourceFile file) {
    xml.append("<Contents>");
    element(xml, "Key", key);
    element(xml, "LastModified", file.modified().toString().replace("Z", ".000Z"));
    element(xml, "ETag", "&quot;" + file.version() + "&quot;");
    element(xml, "Size", file.size());
    element(xml, "StorageClass", "STANDARD");
    xml.append("</Contents>");
  }

  private static void element(StringBuilder xml, String name, Object content) {
    xml.append('<').append(name).append('>').append(content).append("</").append(name).append('>');
  }

  /** URL-encodes the key if the request asked for that. Like S3, it leaves slashes unencoded. */
  private static String encodeKey(String key, boolean encoded) {
    return encoded ? URLEncoder.encode(key, UTF_8).replace("%2F", "/") : key;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
