/**
 * firn's Java API, which runs a sync inside another Spark program. Start at {@link
 * dev.firn.api.FirnJob}. A later release may add to this package, but will not change or remove
 * what is public in it.
 */
@NullMarked
package dev.firn.api;

import org.jspecify.annotations.NullMarked;
