package dev.firn.config;

import dev.firn.job.ServiceRules;
import dev.firn.job.StreamSettings;
import dev.firn.job.TableLayout;
import dev.firn.schema.OwnColumns;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code defaults:}, or one stream's settings laid over them. */
final class StreamSection {
  private static final int DEFAULT_BATCH_FILES = 50_000;
  private static final long DEFAULT_BATCH_BYTES = 20L << 30;

  /** Whether each mode is a full refresh. */
  private static final Map<String, Boolean> MODES = Map.of("append", false, "full_refresh", true);

  private StreamSection() {}

  static StreamSettings read(Section stream, ServiceRules rules) {
    stream.allowing(
        ColumnsSection.KEYS
            + ReadingSection.KEYS
            + RulesSection.KEYS
            + "enabled path table pattern exclude modified_after mode key partition_by table_properties max_batch_files max_batch_size",
        "on_rewrite=append order_by delete_when compact_after");
    TableLayout layout = LayoutSection.read(stream, rules);
    List<String> key = ColumnsSection.columns(stream, "key");
    List<String> always =
        Stream.concat(key.stream(), layout.partitions().stream().map(TableLayout.Partition::column))
            .filter(name -> !OwnColumns.contains(name))
            .distinct()
            .toList();

    stream.refuseIf("table", stream.text("table").flatMap(rules::objectionToTable));
    return new StreamSettings(
        stream.flag("enabled").orElse(true),
        stream
            .value(
                "path", Values::relativePath, "a folder under source.url, such as exports/orders")
            .orElse(null),
        stream.text("table").orElse(null),
        stream
            .value("pattern", Pattern::compile, "a regular expression, such as \\.csv$")
            .orElse(null),
        stream
            .value("exclude", Pattern::compile, "a regular expression, such as \\.bak$")
            .orElse(null),
        stream
            .value(
                "modified_after",
                Values::instant,
                "a date or time such as 2026-10-29 or 2026-10-29T15:00:00Z")
            .orElse(null),
        stream.count("max_batch_files", 1).orElse(DEFAULT_BATCH_FILES),
        stream
            .value("max_batch_size", Values::size, "a size such as 500MB")
            .orElse(DEFAULT_BATCH_BYTES),
        stream
            .value(
                "mode",
                text -> MODES.get(text.toLowerCase(Locale.ROOT)),
                "append or full_refresh in this version of firn")
            .orElse(false),
        key,
        layout,
        ReadingSection.read(
            stream, RulesSection.read(stream, ColumnsSection.read(stream, always, rules))));
  }
}
