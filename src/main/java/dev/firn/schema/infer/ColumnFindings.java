package dev.firn.schema.infer;

import dev.firn.schema.names.Header;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.rules.Convention;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.ValueRules;
import java.io.Serializable;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ColumnReader} found in one column of one file.
 *
 * @param name the name of the column into which the header's values were read
 * @param fromFolder whether the column comes only from a {@code key=value} folder, and not from the
 *     file's content
 * @param profile a summary of the values that the table cannot store without a schema change. It
 *     also covers the numbers that do fit, because they must still fit if the column is widened.
 * @param mismatch the hold reason for the first value that no allowed wider type could hold or,
 *     failing that, for the first value that did not fit; null if every value fitted or was rescued
 * @param rejectedValue the details of the value that {@code mismatch} reports, from which settings
 *     are suggested; null if there is no mismatch or no setting could help
 * @param widenable false if some value is known not to fit even if the column is widened
 * @param conventions the date order and the decimal mark with which the values were read
 */
public record ColumnFindings(
    Header header,
    String name,
    boolean fromFolder,
    ColumnProfile profile,
    @Nullable HoldReason mismatch,
    @Nullable RejectedValue rejectedValue,
    boolean widenable,
    Set<Convention> conventions)
    implements Serializable {
  ColumnFindings withMismatch(HoldReason advised) {
    return new ColumnFindings(
        header, name, fromFolder, profile, advised, rejectedValue, widenable, conventions);
  }

  /** Returns how many values were profiled, which is all of them if the table lacks the column. */
  public long valueCount() {
    return profile.valueCount();
  }

  /** Returns the type of the profiled values, taking either reading of any that are ambiguous. */
  public Type likelyType(ValueRules rules) {
    return profile.type(
        rules,
        profile.proved().isEmpty()
            ? Set.of(Convention.DAY_FIRST, Convention.DECIMAL_POINT)
            : profile.proved());
  }
}
