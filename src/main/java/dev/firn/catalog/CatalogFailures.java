package dev.firn.catalog;

import dev.firn.job.Destination;
import dev.firn.job.Failure;
import java.io.IOException;
import java.net.URI;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Turns a catalog's refusals into a cause and a fix. */
final class CatalogFailures {
  /** Iceberg has no exception of its own for these, and gives the status only in its message. */
  private static final Pattern BUSY_STATUS = Pattern.compile("\\(code: (408|429|5\\d\\d)");

  private CatalogFailures() {}

  static Failure ofOpening(Destination destination, RuntimeException thrown) {
    if (has(thrown, Failure.class)) {
      return Failure.of(thrown);
    }
    String cause = Failure.rootMessage(thrown);
    if (destination instanceof Destination.Local local) {
      return Failure.needsPerson(
          "Could not open the catalog in %s (%s). Check that this user may write there, and that catalog.db is firn's."
              .formatted(local.warehouse(), cause),
          thrown);
    }
    URI uri =
        destination instanceof Destination.Rest rest
            ? rest.uri()
            : ((Destination.Horizon) destination).uri();
    if (has(thrown, IOException.class) || isBusy(thrown)) {
      return Failure.passing(
          "Could not reach the catalog at %s (%s). Check the address and the network."
              .formatted(uri, cause),
          thrown);
    }
    if (destination instanceof Destination.Horizon horizon) {
      return Failure.needsPerson(
          ("Signed in, but Horizon would not open the database %s (%s). Names match in exact letter case, so one made "
                  + "without quotes is in capitals. The role also needs: GRANT USAGE ON DATABASE %s TO ROLE %s;")
              .formatted(
                  horizon.database(),
                  cause,
                  SnowflakeSql.name(horizon.database()),
                  SnowflakeSql.name(horizon.role())),
          thrown);
    }
    return Failure.needsPerson(
        "The catalog at %s refused the connection (%s). Check destination.uri and warehouse, and credential or token with its scope."
            .formatted(uri, cause),
        thrown);
  }

  static Failure ofUsing(Destination destination, String namespace, Throwable thrown) {
    if (has(thrown, Failure.class)) {
      return Failure.of(thrown);
    }
    String cause = Failure.rootMessage(thrown);
    if (has(thrown, ForbiddenException.class) || has(thrown, NotAuthorizedException.class)) {
      return Failure.needsPerson(
          "The catalog refused access (%s). %s".formatted(cause, grants(destination, namespace)),
          thrown);
    }
    if (has(thrown, BadRequestException.class)) {
      return Failure.needsPerson(
          "The catalog refused a request as not valid (%s). Check the names and column types of the table against what this catalog takes."
              .formatted(cause),
          thrown);
    }
    AwsServiceException storage = ExceptionUtils.throwableOfType(thrown, AwsServiceException.class);
    if (storage != null && (storage.statusCode() == 403 || storage.statusCode() == 301)) {
      return Failure.needsPerson(
          "The table's storage refused access (%s). %s".formatted(cause, storageFix(destination)),
          thrown);
    }
    return Failure.of(thrown);
  }

  private static String grants(Destination destination, String namespace) {
    if (!(destination instanceof Destination.Horizon horizon)) {
      return "Let these credentials create and write tables in the namespace " + namespace + ".";
    }
    String database = SnowflakeSql.name(horizon.database());
    return ("Run: GRANT USAGE, CREATE SCHEMA ON DATABASE %s TO ROLE %s; If another role made the schema %s, this one needs "
            + "USAGE and CREATE ICEBERG TABLE on it, and OWNERSHIP of its tables.")
        .formatted(
            database,
            SnowflakeSql.name(horizon.role()),
            SnowflakeSql.name(horizon.database(), namespace));
  }

  private static String storageFix(Destination destination) {
    return destination instanceof Destination.Horizon
        ? "Check that destination.region is what SELECT CURRENT_REGION() gives, and that the role has USAGE on the database's external volume."
        : "Have the catalog vend credentials, or set client.region, s3.access-key-id and s3.secret-access-key under destination.properties.";
  }

  private static boolean isBusy(Throwable thrown) {
    return has(thrown, ServiceFailureException.class)
        || has(thrown, ServiceUnavailableException.class)
        || BUSY_STATUS.matcher(Failure.rootMessage(thrown)).find();
  }

  private static boolean has(Throwable thrown, Class<? extends Throwable> type) {
    return ExceptionUtils.indexOfType(thrown, type) >= 0;
  }
}
