/** Upkeep of tables. */
@NullMarked
package dev.firn.maintain;

import org.jspecify.annotations.NullMarked;
