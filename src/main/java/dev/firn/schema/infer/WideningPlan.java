package dev.firn.schema.infer;

import static java.util.Objects.requireNonNull;

import dev.firn.schema.TargetSchema;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.rules.HoldReason;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.types.Type;

/**
 * Plans the wider column types that the files of a batch need. Files are added one at a time, and a
 * file is accepted only if, for each column, one type can hold both its values and the values of
 * the files already added.
 */
public final class WideningPlan {
  private final TargetSchema target;
  private final Map<String, ColumnProfile> profiles = new HashMap<>();
  private final Set<String> columnsToWiden = new LinkedHashSet<>();

  public WideningPlan(TargetSchema target) {
    this.target = target;
  }

  /**
   * Adds a file that already fits the table. The file causes no widening, but its values must also
   * fit any wider type that is chosen.
   */
  public void addFitting(FileFindings file) {
    file.columns()
        .forEach(
            column ->
                profiles
                    .computeIfAbsent(column.name(), unused -> new ColumnProfile())
                    .addAll(column.profile()));
  }

  /**
   * Tries to add a file with values that do not fit their columns. If wider types can hold the
   * file's values, adds the file and returns empty. Otherwise leaves the plan unchanged, and
   * returns the reason to hold the file, from the earliest mismatch among the columns for which no
   * allowed type would do.
   */
  public Optional<HoldReason> tryAdd(FileFindings file) {
    Map<String, ColumnProfile> together = new HashMap<>();
    file.columns()
        .filter(column -> column.mismatch() != null)
        .forEach(
            column ->
                together
                    .computeIfAbsent(
                        column.name(), name -> ColumnProfile.copyOf(profiles.get(name)))
                    .addAll(column.profile()));
    Optional<HoldReason> blocking =
        file.firstMismatch(
            column ->
                !column.widenable()
                    || candidates(column.name(), requireNonNull(together.get(column.name())))
                        .isEmpty());
    if (blocking.isEmpty()) {
      addFitting(file);
      file.columns()
          .filter(column -> column.mismatch() != null)
          .forEach(column -> columnsToWiden.add(column.name()));
    }
    return blocking;
  }

  /** Returns, for each column that must be widened, the candidate types with the best first. */
  public Map<String, List<Type>> choices() {
    Map<String, List<Type>> choices = new LinkedHashMap<>();
    columnsToWiden.forEach(
        name -> choices.put(name, candidates(name, ColumnProfile.copyOf(profiles.get(name)))));
    return choices;
  }

  private List<Type> candidates(String column, ColumnProfile profile) {
    return target
        .column(column)
        .map(field -> WideningRules.candidates(field.type(), profile, target.wideningRules(column)))
        .orElse(List.of());
  }
}
