package dev.firn.schema.rules;

import java.io.Serializable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The job's settings for the formats of dates and numbers.
 *
 * @param dateOrder the {@code date_order} setting; null to detect the order from the values
 * @param decimalMark the {@code decimal_mark} setting; null to detect the mark from the values
 * @param dateFormats the patterns of the {@code date_format} setting
 * @param decimalFractions whether a new column of fractions is a decimal instead of a double
 */
public record FormatSettings(
    @Nullable Convention dateOrder,
    @Nullable Convention decimalMark,
    PerColumnList dateFormats,
    boolean decimalFractions)
    implements Serializable {
  static final FormatSettings DETECTED = new FormatSettings(null, null, PerColumnList.NONE, false);

  FormatSettings mapColumnNames(UnaryOperator<String> mapper) {
    return new FormatSettings(
        dateOrder, decimalMark, dateFormats.mapColumnNames(mapper), decimalFractions);
  }
}
