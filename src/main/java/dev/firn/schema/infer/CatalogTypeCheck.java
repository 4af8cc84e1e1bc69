package dev.firn.schema.infer;

import dev.firn.schema.TargetSchema;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.profile.FieldLimit;
import dev.firn.schema.rules.ErrorPolicy;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.schema.value.ColumnLimits;
import dev.firn.schema.value.TypeNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Finds the files of a batch that would give a column a type that the catalog cannot store, or more
 * fields than {@link FieldLimit} allows. A file can exceed a limit on its own, or together with the
 * files that passed the check before it, as when each file adds fields to one struct.
 */
public final class CatalogTypeCheck {
  private final TargetSchema target;
  private final ColumnLimits limits;
  private final Map<String, ColumnProfile> admitted = new HashMap<>();

  public CatalogTypeCheck(TargetSchema target, ColumnLimits limits) {
    this.target = target;
    this.limits = limits;
  }

  /**
   * Checks the next file. Returns empty if the catalog can store the file's types together with
   * those of the files that have already passed, and otherwise returns the reason to hold the file.
   * A held file has no effect on later calls.
   */
  public Optional<HoldReason> admit(FileFindings file) {

    Map<String, ColumnProfile> together = new LinkedHashMap<>();
    file.columns()
        .filter(column -> limits.limitsTypes() || column.profile().nestedOrNull() != null)
        .filter(column -> isTypedByFiles(column.name()))
        .forEach(
            column ->
                together
                    .computeIfAbsent(
                        column.name(), name -> ColumnProfile.copyOf(admitted.get(name)))
                    .addAll(column.profile()));
    Optional<HoldReason> reason =
        together.entrySet().stream()
            .flatMap(column -> holdReason(column.getKey(), column.getValue()).stream())
            .findFirst();
    if (reason.isEmpty()) {
      admitted.putAll(together);
    }
    return reason;
  }

  /**
   * Returns whether the table stores the column with a type that comes from the files, not from
   * {@code types}.
   */
  private boolean isTypedByFiles(String name) {
    return target.projection().isStored(name) && !target.rules().types().containsKey(name);
  }

  private Optional<HoldReason> holdReason(String name, ColumnProfile values) {
    Optional<NestedField> column = target.column(name);
    Optional<HoldReason> tooManyFields =
        new FieldLimit(
                name,
                column.map(NestedField::type).orElse(null),
                column.isPresent(),
                target.rules(),
                limits)
            .check(values);
    if (tooManyFields.isPresent()) {
      // The line is that of the first of all these files.
      HoldReason reason = tooManyFields.get();
      return Optional.of(new HoldReason(null, name, reason.reason(), reason.settings()));
    }
    if (column.isEmpty()) {
      SuggestedSetting asText = SuggestedSetting.quoting(List.of("types", name), "string");
      return values.isEmpty()
          ? Optional.empty()
          : holdReason(
              name,
              values.type(target.rules()),
              "Set %s to store the column's values as text.",
              asText);
    }
    Type promoted = values.promote(column.get().type(), target.rules());
    if (TypeNames.same(promoted, column.get().type())
        || target.rules().errorPolicy().onSchemaChange() == ErrorPolicy.OnSchemaChange.HOLD) {
      return Optional.empty();
    }
    List<String> dropped = new ArrayList<>(target.projection().dropped());
    dropped.add(name);
    return holdReason(
        name,
        promoted,
        "Make the column a string with firn retype, or set %s to load the file without the column.",
        SuggestedSetting.quoting(List.of("drop_columns"), dropped));
  }

  private Optional<HoldReason> holdReason(
      String name, Type type, String advice, SuggestedSetting setting) {
    return limits
        .objectionTo(type)
        .map(
            objection ->
                new HoldReason(
                        null,
                        name,
                        "The catalog cannot store this column: %s. %s"
                            .formatted(objection, advice.formatted(setting.yaml())))
                    .clearedBy(setting));
  }
}
