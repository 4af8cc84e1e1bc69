/** Finds the files that would give two rows of a table the same values of {@code unique}. */
@NullMarked
package dev.firn.write.unique;

import org.jspecify.annotations.NullMarked;
