package dev.firn.schema;

import java.time.ZoneId;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads text as the type that its file's own schema gives it. */
public final class DeclaredText {
  private final TextConverter converter;
  private final Literal literal = new Literal();

  public DeclaredText(Type type, @Nullable ZoneId timezone) {
    this.converter =
        new TextConverter(type, true, timezone == null ? null : new WallClock(timezone));
  }

  /**
   * Null for blank text that is not a string. Throws {@link IllegalArgumentException} if it does
   * not fit.
   */
  public @Nullable Object read(String text) {
    try {
      return converter.convert(literal.scan(text));
    } catch (Misfit misfit) {
      throw new IllegalArgumentException(misfit);
    }
  }
}
