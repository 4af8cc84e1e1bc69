package dev.firn.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What reading found in one column of a file.
 *
 * @param name the column that the header was taken to feed
 * @param fromFolder whether only a key=value folder gives it
 * @param profile empty if the table takes the column as it is
 * @param misfit the first value that did not fit
 */
public record ColumnSurvey(
    Header header, String name, boolean fromFolder, Profile profile, @Nullable Fault misfit)
    implements Serializable {}
