package dev.firn.read;

import dev.firn.job.DeliverySettings;
import dev.firn.source.spi.DeliveryRef;
import dev.firn.source.spi.SourceFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Divides files into groups whose rows must not share a data file. A delivery that can be restated
 * is a group of its own, so that restating it drops its data files and touches no others. All other
 * files form one group.
 */
public final class DataFileGroups {
  /** A delivery is small if its files have fewer bytes than this together. */
  private static final long SMALL_DELIVERY = 1L << 20;

  /**
   * If there are more small deliveries than this, they share data files after all. So many tiny
   * data files would cost every query more than a rewrite costs the occasional restatement.
   */
  private static final int MOST_SMALL_DELIVERIES = 1000;

  private DataFileGroups() {}

  /** Returns the groups of a batch's files. Each group keeps its files in the batch's order. */
  static List<List<SourceFile>> of(List<SourceFile> files) {
    return files.stream().allMatch(file -> restatableDelivery(file).isEmpty())
        ? List.of(files)
        : of(files, DataFileGroups::restatableDelivery, SourceFile::size);
  }

  /**
   * Returns the groups of any kind of file.
   *
   * @param delivery returns the name of a file's delivery, or empty if the file need not be kept
   *     apart
   */
  public static <T> List<List<T>> of(
      List<T> files, Function<T, Optional<String>> delivery, ToLongFunction<T> size) {
    Map<String, Long> bytes = new HashMap<>();
    for (T file : files) {
      delivery.apply(file).ifPresent(name -> bytes.merge(name, size.applyAsLong(file), Long::sum));
    }
    if (bytes.values().stream().filter(sum -> sum < SMALL_DELIVERY).count()
        > MOST_SMALL_DELIVERIES) {
      bytes.values().removeIf(sum -> sum < SMALL_DELIVERY);
    }
    Map<Optional<String>, List<T>> groups = new LinkedHashMap<>();
    for (T file : files) {
      groups
          .computeIfAbsent(
              delivery.apply(file).filter(bytes::containsKey), unused -> new ArrayList<>())
          .add(file);
    }
    return List.copyOf(groups.values());
  }

  private static Optional<String> restatableDelivery(SourceFile file) {
    return Optional.ofNullable(file.delivery())
        .filter(delivery -> delivery.replaces() == DeliverySettings.Replaces.DELIVERY)
        .map(DeliveryRef::name);
  }
}
