package dev.firn.schema;

import java.io.Serializable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the job says about how dates and numbers are spelled. What is null is found from the values.
 */
public record Notation(@Nullable Habit dateOrder, @Nullable Habit decimalMark, ByColumn dateFormats)
    implements Serializable {
  public static final Notation FOUND = new Notation(null, null, ByColumn.NONE);

  Notation respelled(UnaryOperator<String> respell) {
    return new Notation(dateOrder, decimalMark, dateFormats.respelled(respell));
  }
}
