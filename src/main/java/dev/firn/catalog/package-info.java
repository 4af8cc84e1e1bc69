/** Opens an Iceberg catalog, signs in, and makes every commit's outcome safe to act on. */
@NullMarked
package dev.firn.catalog;

import org.jspecify.annotations.NullMarked;
