package dev.firn.job;

import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;

/**
 * How a run learns of new files.
 *
 * @param interval between listings, while there is no queue to tell
 * @param fullListingEvery between listings, while there is
 */
public record WatchSettings(Duration interval, Duration fullListingEvery, Optional<Queue> queue) {
  /** An SQS queue with the source's events, and the address at which to ask for it. */
  public record Queue(URI url, URI endpoint) {}

  /** The time between listings while no events come. */
  public Duration withoutEvents() {
    return ObjectUtils.min(interval, fullListingEvery);
  }
}
