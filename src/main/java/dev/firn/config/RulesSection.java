package dev.firn.config;

import dev.firn.schema.ByColumn;
import dev.firn.schema.ColumnChoice;
import dev.firn.schema.DatePattern;
import dev.firn.schema.Fault;
import dev.firn.schema.Habit;
import dev.firn.schema.Notation;
import dev.firn.schema.Tolerance;
import dev.firn.schema.Tolerance.OnError;
import dev.firn.schema.Tolerance.OnSchemaChange;
import dev.firn.schema.Tolerance.Quota;
import dev.firn.schema.TypeNames;
import dev.firn.schema.ValueRules;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads the settings that turn a stream's text into values, and deal with those that do not fit.
 */
final class RulesSection {
  static final String KEYS =
      "types infer_types null_values trim timezone date_order date_format decimal_mark on_error max_rescued on_schema_change max_rewrite_size ";

  private static final Map<String, Habit> ORDERS =
      Map.of("dmy", Habit.DAY_FIRST, "mdy", Habit.MONTH_FIRST);
  private static final Map<String, Habit> MARKS =
      Map.of(
          ".",
          Habit.DECIMAL_POINT,
          "point",
          Habit.DECIMAL_POINT,
          ",",
          Habit.DECIMAL_COMMA,
          "comma",
          Habit.DECIMAL_COMMA);

  private RulesSection() {}

  static ValueRules read(Section stream, ColumnChoice choice) {
    Section typeSection = stream.section("types");
    Map<String, Type> types = new LinkedHashMap<>();
    for (String key : typeSection.keys()) {
      typeSection
          .value(
              key,
              text -> TypeNames.parse(text).orElse(null),
              "one of " + TypeNames.CHOICES + " (inside braces, put \"decimal(12,2)\" in quotes)")
          .ifPresent(type -> types.put(ColumnsSection.column(typeSection, key, key), type));
    }
    return new ValueRules(
        Collections.unmodifiableMap(types),
        stream.flag("infer_types").orElse(true),
        stream.value("timezone", ZoneId::of, "a time zone such as UTC or Europe/Rome").orElse(null),
        byColumn(stream, "null_values"),
        stream.flag("trim").orElse(false),
        notation(stream),
        tolerance(stream),
        choice,
        false);
  }

  private static ByColumn byColumn(Section stream, String key) {
    if (!stream.isSection(key)) {
      return new ByColumn(stream.list(key), Map.of());
    }
    Section lists = stream.section(key);
    Map<String, List<String>> columns = new LinkedHashMap<>();
    lists
        .keys()
        .forEach(name -> columns.put(ColumnsSection.column(lists, name, name), lists.list(name)));
    return new ByColumn(List.of(), columns);
  }

  private static Notation notation(Section stream) {
    ByColumn formats = byColumn(stream, "date_format");
    for (String pattern :
        Stream.concat(
                formats.forAll().stream(),
                formats.columns().values().stream().flatMap(List::stream))
            .toList()) {
      try {
        DatePattern.of(pattern);
      } catch (IllegalArgumentException | DateTimeException e) {
        throw stream.problem(
            "date_format",
            "has %s, which is not the pattern of a whole date. Write it as in d/M/yy, yyyyMMdd HH:mm:ss or %%d.%%m.%%y; M is the month and m the minute."
                .formatted(Fault.quote(pattern)));
      }
    }
    return new Notation(
        stream
            .value("date_order", text -> ORDERS.get(text.toLowerCase(Locale.ROOT)), "dmy or mdy")
            .orElse(null),
        stream.value("decimal_mark", MARKS::get, "\".\" or \",\"").orElse(null),
        formats);
  }

  private static Tolerance tolerance(Section stream) {
    Tolerance usual = Tolerance.DEFAULT;
    return new Tolerance(
        stream
            .value(
                "on_error",
                text -> OnError.valueOf(text.toUpperCase(Locale.ROOT)),
                "hold, rescue or fail")
            .orElse(usual.onError()),
        stream
            .value(
                "max_rescued",
                RulesSection::quota,
                "a number of rows such as 100, or a share such as 5%")
            .orElse(usual.maxRescued()),
        stream
            .value(
                "on_schema_change",
                text -> OnSchemaChange.valueOf(text.toUpperCase(Locale.ROOT)),
                "evolve, widen or hold")
            .orElse(usual.onSchemaChange()),
        stream
            .value(
                "max_rewrite_size",
                text -> text.matches("(?i)0\\s*[kmgt]?b?") ? Long.valueOf(0) : Values.size(text),
                "a size such as 5GB")
            .orElse(usual.maxRewriteBytes()));
  }

  private static @Nullable Quota quota(String text) {
    if (!text.endsWith("%")) {
      Integer rows = Values.count(text, 0);
      return rows == null ? null : new Quota(rows, Quota.UNLIMITED.percent());
    }
    double percent = new BigDecimal(StringUtils.chop(text).strip()).doubleValue();
    return percent < 0 || percent > 100 ? null : new Quota(Quota.UNLIMITED.rows(), percent);
  }
}
