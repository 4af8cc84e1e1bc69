package dev.firn.bench;

import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;

/** The least that finding new files takes: pages through a listing, and prints how many it had. */
public final class ListingAlone {
  private ListingAlone() {}

  /** The arguments are an endpoint, a bucket and a prefix. */
  public static void main(String[] arguments) {
    try (S3Client s3 =
        S3Client.builder()
            .httpClientBuilder(Apache5HttpClient.builder())
            .endpointOverride(URI.create(arguments[0]))
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create("any", "any")))
            .build()) {
      System.out.println(
          s3
              .listObjectsV2Paginator(
                  request ->
                      request
                          .bucket(arguments[1])
                          .prefix(arguments[2])
                          .encodingType(EncodingType.URL))
              .stream()
              .mapToLong(page -> page.contents().size())
              .sum());
    }
  }
}
