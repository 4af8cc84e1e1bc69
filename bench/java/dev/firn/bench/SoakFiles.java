package dev.firn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.schema.names.ColumnNames;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import software.amazon.awssdk.core.sync.RequestBody;
import tools.jackson.jr.ob.JSON;

/**
 * Uploads the source files of a soak, and audits the tables against those files. It bypasses the
 * fault-injecting proxies, and reads the tables with Iceberg's generic reader.
 */
final class SoakFiles {
  static final int ROWS_PER_MEGABYTE = 4_500;

  /** The extension of the objects that only pad the listing. The job excludes them. */
  static final String FILLER = "filler";

  private static final int PAGE = 1_000;

  /** A row's id is its file's number times this constant, plus the row's position in the file. */
  private static final long IDS_PER_FILE = 1_000_000;

  enum Format {
    CSV(".csv"),
    GZIP(".csv.gz"),
    JSON_LINES(".jsonl");

    private final String extension;

    Format(String extension) {
      this.extension = extension;
    }
  }

  record Upload(String stream, long number, int rows) {}

  /**
   * The numbers of rows that are missing, that are duplicated, and that match no row of any file.
   */
  record Audit(long lost, long duplicated, long wrong) {
    static final Audit CLEAN = new Audit(0, 0, 0);

    Audit plus(Audit other) {
      return new Audit(lost + other.lost, duplicated + other.duplicated, wrong + other.wrong);
    }
  }

  private final Minio minio = Minio.get();
  final String bucket = minio.newBucket();
  final String namespace = ColumnNames.clean(bucket);
  private final CatalogNamespace tables = RestCatalog.open(namespace);
  private final AtomicInteger numbers = new AtomicInteger();
  private final Map<Long, Upload> begun = new ConcurrentHashMap<>();
  private final List<Upload> finished = new CopyOnWriteArrayList<>();

  void upload(String stream, Format format, int rows) {
    Upload upload = new Upload(stream, numbers.incrementAndGet(), rows);
    byte[] content = Programs.unchecked(() -> content(upload, format));
    begun.put(upload.number(), upload);
    put(stream, upload.number(), format.extension, content);
    finished.add(upload);
  }

  void put(String stream, long number, String extension, byte[] content) {
    // The names are out of order, so that a new file can turn up on any page of a listing.
    String key = "data/%s/%02d-%d%s".formatted(stream, number * 37 % 100, number, extension);
    minio.s3().putObject(put -> put.bucket(bucket).key(key), RequestBody.fromBytes(content));
  }

  /**
   * Adds a page of excluded objects, so that the stream's files are spread over two pages of a
   * listing.
   */
  void fillAPage(String stream) {
    for (int i = 0; i < PAGE; i++) {
      minio.put(bucket, "data/%s/%02d-%d.%s".formatted(stream, i % 100, i, FILLER), "x");
    }
  }

  List<Upload> uploaded() {
    return List.copyOf(finished);
  }

  private static byte[] content(Upload upload, Format format) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = format == Format.GZIP ? new GZIPOutputStream(bytes) : bytes) {
      out.write((format == Format.JSON_LINES ? "" : "id,note\n").getBytes(UTF_8));
      for (int row = 0; row < upload.rows(); row++) {
        long id = upload.number() * IDS_PER_FILE + row;
        String line =
            format == Format.JSON_LINES
                ? JSON.std.asString(Map.of("id", id, "note", note(id)))
                : id + "," + quoted(note(id));
        out.write((line + "\n").getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  static String quoted(String value) {
    return '"' + value.replace("\"", "\"\"") + '"';
  }

  /**
   * Returns a row's note. The note's second line looks like a row to a reader that starts at the
   * wrong offset.
   */
  static String note(long id) {
    byte[] noise = new byte[88];
    new SplittableRandom(id).nextBytes(noise);
    return "caffè \"" + id + "\"\n" + id + ",x" + HexFormat.of().formatHex(noise);
  }

  /**
   * Audits a stream's table by its ids alone. Only the rows of the files in {@code due} count as
   * lost if they are missing.
   */
  Audit auditIds(String stream, List<Upload> due) {
    return audit(stream, due, false);
  }

  Audit auditValues(String stream) {
    return audit(stream, uploaded(), true);
  }

  private Audit audit(String stream, List<Upload> due, boolean withNotes) {
    Map<Long, BitSet> seen = new HashMap<>();
    AtomicInteger duplicated = new AtomicInteger();
    AtomicInteger wrong = new AtomicInteger();
    scan(
        stream,
        withNotes ? List.of("id", "note") : List.of("id"),
        row -> {
          long id = row.getField("id") instanceof Long value ? value : 0;
          Upload file = begun.get(id / IDS_PER_FILE);
          int position = (int) (id % IDS_PER_FILE);
          if (file == null
              || !file.stream().equals(stream)
              || position >= file.rows()
              || (withNotes && !note(id).equals(row.getField("note")))) {
            wrong.incrementAndGet();
            return;
          }
          BitSet positions = seen.computeIfAbsent(file.number(), number -> new BitSet());
          duplicated.addAndGet(positions.get(position) ? 1 : 0);
          positions.set(position);
        });
    long lost =
        due.stream()
            .filter(file -> file.stream().equals(stream))
            .mapToLong(
                file -> file.rows() - seen.getOrDefault(file.number(), new BitSet()).cardinality())
            .sum();
    return new Audit(lost, duplicated.get(), wrong.get());
  }

  /** Returns how many files were held at any time, even if they loaded later. */
  long everHeld() {
    return RestCatalog.rows(tables, "firn_files").stream()
        .filter(entry -> "held".equals(entry.getField("state")))
        .map(entry -> entry.getField("file"))
        .distinct()
        .count();
  }

  long compactions(String stream) {
    return snapshots(stream)
        .filter(snapshot -> snapshot.operation().equals("replace"))
        .filter(snapshot -> snapshot.summary().containsKey("deleted-data-files"))
        .count();
  }

  /** Returns how many commits of syncs have this figure in their summary. */
  long commitsWith(String stream, String figure) {
    return snapshots(stream)
        .filter(snapshot -> !snapshot.operation().equals("replace"))
        .filter(snapshot -> snapshot.summary().containsKey(figure))
        .count();
  }

  private Stream<Snapshot> snapshots(String stream) {
    return tables.load(stream).stream()
        .flatMap(table -> StreamSupport.stream(table.snapshots().spliterator(), false));
  }

  void scan(String stream, List<String> columns, Consumer<Record> action) {
    tables.load(stream).ifPresent(table -> scan(table, columns, action));
  }

  private static void scan(Table table, List<String> columns, Consumer<Record> action) {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select(columns).build()) {
      rows.forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
