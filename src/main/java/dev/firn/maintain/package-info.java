/** Compaction, unloading, verifying, and changing a column's type. */
@NullMarked
package dev.firn.maintain;

import org.jspecify.annotations.NullMarked;
