/** Finds rows in a table's data files by position, and commits their removal. */
@NullMarked
package dev.firn.write.removal;

import org.jspecify.annotations.NullMarked;
