/** Reads a batch of files in tasks or as a DataFrame, with a report on each. */
@NullMarked
package dev.firn.read;

import org.jspecify.annotations.NullMarked;
