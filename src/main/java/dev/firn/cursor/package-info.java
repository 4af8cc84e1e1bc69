/** The cursor table: which files are loaded, held or pending, and its recovery from the rows. */
@NullMarked
package dev.firn.cursor;

import org.jspecify.annotations.NullMarked;
