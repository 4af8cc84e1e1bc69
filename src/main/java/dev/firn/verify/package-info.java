/**
 * Compares a table's values with those of its files, for {@code verify --values}.
 *
 * <p>Each side is first reduced to a sum of row hashes for each load, which shuffles no rows. Only
 * the loads whose sums differ, and those of upserts, are then compared hash by hash. Last, a few
 * rows of each differing load are fetched to name a line and a column.
 */
@NullMarked
package dev.firn.verify;

import org.jspecify.annotations.NullMarked;
