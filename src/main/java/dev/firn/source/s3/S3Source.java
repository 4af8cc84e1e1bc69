package dev.firn.source.s3;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.firn.diagnostics.Failure;
import dev.firn.job.SourceSettings;
import dev.firn.source.spi.FileChangedException;
import dev.firn.source.spi.Source;
import dev.firn.source.spi.SourceFile;
import dev.firn.source.spi.UnreadableObjects;
import dev.firn.util.DaemonThreads;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * A {@link Source} for a prefix in Amazon S3 or an S3-compatible store. A file's version is its
 * ETag. An ordinary bucket needs the permissions s3:ListBucket and s3:GetObject, and kms:Decrypt if
 * its objects use a KMS key.
 */
public final class S3Source implements Source {
  private static final int PRECONDITION_FAILED = 412;
  private static final String DENIED_FIX =
      "Allow s3:GetObject on the file, and kms:Decrypt on its KMS key if it has one. If another account uploaded the file, have that account give the bucket's owner full control. Or exclude the file.";

  /**
   * Retries a listing page whose XML was cut off. The SDK retries error responses, but not a
   * response that breaks off.
   */
  private static final RetryPolicy<ListObjectsV2Response> BROKEN_PAGE =
      RetryPolicy.<ListObjectsV2Response>builder()
          .handleIf(thrown -> Failure.has(thrown, XMLStreamException.class))
          .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(1))
          .withMaxRetries(3)
          .build();

  private final SourceSettings.S3 settings;
  private final String bucketUrl;
  private final S3Client s3;
  private final UnreadableObjects unreadable = new UnreadableObjects(this, this::canRead);

  /** Shared by all listings, so that they stay within the client's pool of connections. */
  private final ExecutorService listers =
      Executors.newFixedThreadPool(ParallelListing.THREADS, new DaemonThreads("firn-list"));

  public S3Source(SourceSettings.S3 settings) {
    this.settings = settings;
    this.bucketUrl = "s3://" + settings.bucket() + "/";
    this.s3 = S3Clients.create(settings);
  }

  @Override
  public String url() {
    return settings.url();
  }

  @Override
  public void listLevel(String folder, Consumer<String> folders, Consumer<SourceFile> files) {
    String prefix = settings.prefix() + Source.prefixOf(folder);
    anyPage(
        listing(prefix).delimiter("/"),
        page -> {
          for (CommonPrefix common : page.commonPrefixes()) {
            folders.accept(
                common.prefix().substring(prefix.length(), common.prefix().length() - 1));
          }
          page.contents().forEach(object -> files.accept(file(object)));
          return false;
        });
  }

  @Override
  public void list(String folder, Consumer<SourceFile> files) {
    // A directory bucket has neither a sorted order nor StartAfter.
    if (settings.isDirectoryBucket()) {
      Source.super.list(folder, files);
    } else {
      new ParallelListing(new Folder(Source.prefixOf(folder)), listers, files).run();
    }
  }

  private final class Folder implements ParallelListing.Prefix {
    private final String prefix;

    Folder(String path) {
      this.prefix = settings.prefix() + path;
    }

    @Override
    public ParallelListing.Page page(@Nullable String token, @Nullable String startAfter) {
      ListObjectsV2Response page =
          fetch(
              listing(prefix)
                  .continuationToken(token)
                  .startAfter(startAfter == null ? null : prefix + startAfter));
      return new ParallelListing.Page(
          page.contents().stream().map(S3Source.this::file).toList(),
          StringUtils.defaultIfEmpty(page.nextContinuationToken(), null));
    }

    @Override
    public String key(SourceFile file) {
      return file.url().substring(bucketUrl.length() + prefix.length());
    }

    @Override
    public boolean exists(String key) {
      // A HEAD request would need permission to read the file.
      return anyFile(listing(prefix + key).delimiter("/"), file -> key(file).equals(key));
    }
  }

  @Override
  public boolean anyUnder(String folder, Predicate<SourceFile> test) {
    return anyFile(listing(settings.prefix() + Source.prefixOf(folder)), test);
  }

  @Override
  public boolean anyStartingWith(String start, Predicate<SourceFile> test) {
    // A directory bucket accepts only whole folders as prefixes.
    return settings.isDirectoryBucket()
        ? Source.super.anyStartingWith(start, test)
        : anyFile(listing(settings.prefix() + start).delimiter("/"), test);
  }

  private boolean anyFile(ListObjectsV2Request.Builder request, Predicate<SourceFile> test) {
    return anyPage(request, page -> page.contents().stream().map(this::file).anyMatch(test));
  }

  private ListObjectsV2Request.Builder listing(String prefix) {
    // Keys are requested URL-encoded, because XML cannot represent every character. The SDK decodes
    // the keys automatically.
    return ListObjectsV2Request.builder()
        .bucket(settings.bucket())
        .prefix(prefix)
        .encodingType(EncodingType.URL);
  }

  /**
   * Iterates over the pages of a listing until one passes the test, and returns whether any did.
   */
  private boolean anyPage(
      ListObjectsV2Request.Builder request, Predicate<ListObjectsV2Response> test) {
    ListObjectsV2Response page;
    do {
      page = fetch(request);
      if (test.test(page)) {
        return true;
      }
      request.continuationToken(page.nextContinuationToken());
    } while (StringUtils.isNotEmpty(page.nextContinuationToken()));
    return false;
  }

  private ListObjectsV2Response fetch(ListObjectsV2Request.Builder request) {
    try {
      return Failsafe.with(BROKEN_PAGE).get(() -> s3.listObjectsV2(request.build()));
    } catch (SdkException e) {
      throw S3Failures.ofListing(settings, e);
    }
  }

  private SourceFile file(S3Object object) {
    return new SourceFile(
        bucketUrl + object.key(), unquote(object.eTag()), object.size(), object.lastModified());
  }

  @Override
  public boolean hasContentVersions() {
    return true;
  }

  @Override
  public Optional<SourceFile> currentVersion(SourceFile file) {
    try {
      var head = s3.headObject(request -> request.bucket(settings.bucket()).key(key(file)));
      return Optional.of(
          new SourceFile(
              file.url(), unquote(head.eTag()), head.contentLength(), head.lastModified()));
    } catch (NoSuchKeyException gone) {
      return Optional.empty();
    } catch (SdkException e) {
      throw S3Failures.ofReading(settings, file, e);
    }
  }

  @Override
  public InputStream read(SourceFile file, long offset) {
    return new S3Download(file, offset, from -> get(file, from));
  }

  private ResponseInputStream<GetObjectResponse> get(SourceFile file, long offset) {
    GetObjectRequest request =
        GetObjectRequest.builder()
            .bucket(settings.bucket())
            .key(key(file))
            .ifMatch('"' + file.version() + '"')
            .range(offset == 0 ? null : "bytes=" + offset + "-")
            .build();
    try {
      ResponseInputStream<GetObjectResponse> body = s3.getObject(request);
      // Not every S3-compatible store obeys If-Match, so the ETag of the response is checked too.
      String served = body.response().eTag();
      if (served != null && !unquote(served).equals(file.version())) {
        body.abort();
        throw new FileChangedException(file);
      }
      return body;
    } catch (NoSuchKeyException gone) {
      throw new FileChangedException(file);
    } catch (SdkException e) {
      if (e instanceof S3Exception refusal && refusal.statusCode() == PRECONDITION_FAILED) {
        throw new FileChangedException(file);
      }
      throw UnreadableObjects.fromStoreError(e)
          .or(
              () ->
                  UnreadableObjects.errorCode(e).equals("AccessDenied")
                      ? unreadable.ifOthersAreReadable(file, DENIED_FIX)
                      : Optional.empty())
          .map(RuntimeException.class::cast)
          .orElseGet(() -> S3Failures.ofReading(settings, file, e));
    }
  }

  /**
   * Returns whether the first byte of an object can be read. A HEAD request would not prove this,
   * because it succeeds without permission to use the object's KMS key.
   */
  private boolean canRead(SourceFile file) {
    try {
      s3.getObject(request -> request.bucket(settings.bucket()).key(key(file)).range("bytes=0-0"))
          .abort();
      return true;
    } catch (S3Exception refused) {
      return false;
    } catch (SdkException e) {
      throw S3Failures.ofReading(settings, file, e);
    }
  }

  @Override
  public String key(SourceFile file) {
    return file.url().substring(bucketUrl.length());
  }

  @Override
  public void close() {
    listers.shutdownNow();
    s3.close();
  }

  private static String unquote(String etag) {
    return StringUtils.strip(etag, "\"");
  }
}
