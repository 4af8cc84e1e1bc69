/** Splits a large file into slices that several tasks read in parallel. */
@NullMarked
package dev.firn.format.split;

import org.jspecify.annotations.NullMarked;
