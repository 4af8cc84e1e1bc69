package dev.firn.verify;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The flags of {@code verify --values}.
 *
 * @param files tests whether a file's URL is chosen; null to choose every file
 * @param percent the share of the chosen files that is compared
 * @param currentSettings whether to compare a file even if the settings have changed since its load
 * @param onlyOwnFiles whether other streams of a table were left out, so that their files are too
 */
public record ValueOptions(
    @Nullable Predicate<String> files,
    double percent,
    boolean currentSettings,
    boolean onlyOwnFiles) {
  /** Returns whether only some files are asked about, and not the table as a whole. */
  boolean isBounded() {
    return files != null || percent < 100;
  }
}
