package dev.firn.read.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.firn.diagnostics.Failure;
import dev.firn.job.SourceSettings;
import dev.firn.source.Sources;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.JavaSerialization;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * Shows Spark the files of a {@link Source} as a read-only Hadoop file system. It is public only
 * because Hadoop instantiates it by name.
 *
 * <p>A path has the form {@code firn://SOURCE/VERSION/NAME}. VERSION encodes one version of one
 * file, so Spark can read no other. NAME keeps only the letters, digits and dots of the file's
 * name, so Spark finds no glob, hidden file or partition folder in a path.
 *
 * <p>The source's credentials reach the executors in a broadcast variable. Hadoop's settings have
 * only a reference to that variable.
 */
public final class SourceFileSystem extends FileSystem {
  private static final String SCHEME = "firn";
  private static final String SOURCE_KEY = "fs.firn.source.";
  private static final long BLOCK_SIZE = 128L << 20;

  /** The sources that each Spark application has been given, by their serialised settings. */
  private static final Map<SparkContext, Map<ByteBuffer, Shared>> SHARED = new WeakHashMap<>();

  /** Keeps the variable reachable, because Spark deletes a broadcast that is garbage. */
  private record Shared(Mount mount, Broadcast<byte[]> settings) {}

  private URI uri = URI.create(SCHEME + ":/");
  private @Nullable Source source;

  /**
   * One source's place in this file system.
   *
   * @param reference the serialised broadcast variable, without its value
   */
  record Mount(String id, String reference) implements Serializable {
    private void addTo(Configuration hadoop) {
      hadoop.set("fs.%s.impl".formatted(SCHEME), SourceFileSystem.class.getName());
      hadoop.set(SOURCE_KEY + id, reference);
    }

    /**
     * Puts the file system in this JVM's cache, where even a data source that ignores Spark's
     * settings for Hadoop finds it.
     */
    void open() {
      Configuration hadoop = new Configuration(false);
      addTo(hadoop);
      try {
        FileSystem.get(URI.create(SCHEME + "://" + id), hadoop);
      } catch (IOException e) {
        throw Failure.of(e);
      }
    }

    /** Returns the path of a file's version. Its end tells Spark the file's compression. */
    String pathOf(SourceFile file, String suffix) {
      String version =
          String.join(
              "\0",
              String.valueOf(file.size()),
              file.modified().toString(),
              file.version(),
              file.url());
      return "%s://%s/v%s/f-%s%s"
          .formatted(
              SCHEME,
              id,
              Base64.getUrlEncoder().withoutPadding().encodeToString(version.getBytes(UTF_8)),
              file.name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9.]", "-"),
              suffix);
    }
  }

  /** Makes a source readable in all of an application's tasks. */
  static synchronized Mount share(SparkContext spark, SourceSettings source) {
    byte[] settings = JavaSerialization.toBytes(source);
    return SHARED
        .computeIfAbsent(spark, unused -> new HashMap<>())
        .computeIfAbsent(ByteBuffer.wrap(settings), unused -> broadcast(spark, settings))
        .mount();
  }

  private static Shared broadcast(SparkContext spark, byte[] settings) {
    Broadcast<byte[]> variable = JavaSparkContext.fromSparkContext(spark).broadcast(settings);
    Mount mount =
        new Mount(
            UUID.randomUUID().toString(),
            Base64.getEncoder().encodeToString(JavaSerialization.toBytes(variable)));
    // Not every data source passes the session's settings or its own options on to Hadoop.
    mount.addTo(spark.hadoopConfiguration());
    return new Shared(mount, variable);
  }

  private static SourceFile fileAt(Path path) throws FileNotFoundException {
    if (path.depth() != 2 || !path.getName().startsWith("f-")) {
      throw new FileNotFoundException(path + " is not one of the source's files");
    }
    byte[] version = Base64.getUrlDecoder().decode(path.getParent().getName().substring(1));
    List<String> parts = List.of(new String(version, UTF_8).split("\0", 4));
    return new SourceFile(
        parts.get(3), parts.get(2), Long.parseLong(parts.get(0)), Instant.parse(parts.get(1)));
  }

  @Override
  public void initialize(URI name, Configuration hadoop) throws IOException {
    super.initialize(name, hadoop);
    setConf(hadoop);
    uri = URI.create(SCHEME + "://" + name.getAuthority());
    try {
      Broadcast<byte[]> settings =
          JavaSerialization.fromBytes(
              Base64.getDecoder().decode(hadoop.get(SOURCE_KEY + name.getAuthority())));
      source = Sources.open(JavaSerialization.fromBytes(settings.value()));
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw Failure.of(e);
    }
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(SourceStream.open(requireNonNull(source), fileAt(path)));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    SourceFile file = fileAt(path);
    return new FileStatus(
        file.size(), false, 1, BLOCK_SIZE, file.modified().toEpochMilli(), makeQualified(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return new FileStatus[] {getFileStatus(path)};
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(uri + "/");
  }

  @Override
  public void setWorkingDirectory(Path folder) {
    // Every path is absolute.
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    throw readOnly();
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress)
      throws IOException {
    throw readOnly();
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    throw readOnly();
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    throw readOnly();
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    throw readOnly();
  }

  private static IOException readOnly() {
    return new IOException("firn does not let a data source change the source's files");
  }

  @Override
  public void close() throws IOException {
    if (source != null) {
      source.close();
    }
    super.close();
  }
}
