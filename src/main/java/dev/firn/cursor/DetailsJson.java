package dev.firn.cursor;

import static java.util.Objects.requireNonNull;

import dev.firn.job.DeliverySettings;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.source.delivery.DeliveryRecord;
import dev.firn.source.spi.SourceFile;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/**
 * Converts values to and from the JSON in the cursor table's {@code details} column. This is a
 * stored format that later releases must be able to read, so parts may be added but never changed
 * or removed.
 */
final class DetailsJson {
  private DetailsJson() {}

  static String ofOriginal(Entry.Duplicate entry) {
    return JSON.std.asString(
        new TreeMap<>(Map.of("original", entry.original(), "version", entry.originalVersion())));
  }

  static Entry.Duplicate parseDuplicate(SourceFile file, String json) {
    Map<String, Object> details = JSON.std.mapFrom(json);
    return new Entry.Duplicate(
        file, String.valueOf(details.get("original")), String.valueOf(details.get("version")));
  }

  static String ofUndone(Entry.Undone entry) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("load", entry.load().toString());
    fields.put("stays_out", entry.staysOut());
    if (entry.file().delivery() != null) {
      fields.put("delivery", entry.file().delivery());
    }
    return JSON.std.asString(fields);
  }

  static Entry.Undone parseUndone(Entry.Loaded file, String json) {
    Map<String, Object> fields = JSON.std.mapFrom(json);
    return new Entry.Undone(
        new Entry.Loaded(
            file.url(),
            file.version(),
            file.size(),
            file.modified(),
            file.rows(),
            file.batch(),
            (String) fields.get("delivery")),
        Instant.parse((String) requireNonNull(fields.get("load"))),
        Boolean.TRUE.equals(fields.get("stays_out")));
  }

  static String ofSettings(List<SuggestedSetting> settings) {
    return JSON.std.asString(
        settings.stream().map(setting -> List.of(setting.path(), setting.value())).toList());
  }

  static List<SuggestedSetting> parseSettings(@Nullable String json) {
    return json == null
        ? List.of()
        : JSON.std.listFrom(json).stream()
            .map(item -> (List<?>) item)
            .map(pair -> new SuggestedSetting(texts(pair.get(0)), (String) pair.get(1)))
            .toList();
  }

  static String ofDelivery(DeliveryRecord delivery) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("stream", delivery.stream());
    fields.put("name", delivery.name());
    fields.put("replaces", delivery.replaces().name());
    fields.put("order", delivery.order());
    fields.put("window", delivery.isWindow());
    fields.put("files", delivery.files());
    fields.put("manifests", delivery.manifests());
    fields.put("newest_file", delivery.newestFile().toString());
    DeliveryRecord.Marker marker = delivery.marker();
    if (marker != null) {
      fields.put(
          "marker",
          List.of(marker.url(), marker.modified().toString(), marker.coversUpTo().toString()));
    }
    return JSON.std.asString(fields);
  }

  static DeliveryRecord parseDelivery(String json) {
    Map<String, Object> fields = JSON.std.mapFrom(json);
    UnaryOperator<String> text = name -> (String) requireNonNull(fields.get(name));
    List<String> marker = texts(fields.getOrDefault("marker", List.of()));
    return new DeliveryRecord(
        text.apply("stream"),
        text.apply("name"),
        DeliverySettings.Replaces.valueOf(text.apply("replaces")),
        text.apply("order"),
        Boolean.TRUE.equals(fields.get("window")),
        text.apply("files"),
        text.apply("manifests"),
        Instant.parse(text.apply("newest_file")),
        marker.isEmpty()
            ? null
            : new DeliveryRecord.Marker(
                marker.get(0), Instant.parse(marker.get(1)), Instant.parse(marker.get(2))));
  }

  private static List<String> texts(Object list) {
    return ((List<?>) list).stream().map(String.class::cast).toList();
  }
}
