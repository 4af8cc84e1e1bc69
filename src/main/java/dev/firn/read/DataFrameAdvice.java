package dev.firn.read;

import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import java.util.List;
import java.util.Map;
import tools.jackson.jr.ob.JSON;

/** Rewords a hold reason for a DataFrame, which has options but no table, cursor or next sync. */
final class DataFrameAdvice {
  /** Each phrase of a hold reason that suits only a sync, and what to say in its place. */
  private static final Map<String, String> REWORDED =
      Map.of(
          "widen the column with firn retype, and give the column the same new type under types",
          "give the column a wider type, in the schema or under types",
          "with firn retype, or set on_schema_change: widen",
          "in the schema or under types",
          ", after changing an existing column with firn retype",
          "",
          " and sync with --retry-held",
          "",
          " Every sync tries to open it again.",
          "");

  private DataFrameAdvice() {}

  static String of(HoldReason held) {
    String reason = held.reason();
    for (Map.Entry<String, String> phrase : REWORDED.entrySet()) {
      reason = reason.replace(phrase.getKey(), phrase.getValue());
    }
    List<String> options =
        held.settings().stream()
            .filter(setting -> !setting.path().contains("on_schema_change"))
            .map(DataFrameAdvice::asOption)
            .toList();
    return options.isEmpty() ? reason : reason + " Try " + String.join(" or ", options) + ".";
  }

  private static String asOption(SuggestedSetting setting) {
    String value = setting.value();
    return ".option(%s, %s)"
        .formatted(
            JSON.std.asString(String.join(".", setting.path())),
            value.startsWith("\"") ? value : JSON.std.asString(value));
  }
}
