/** Commands that look at a job: check, discover and query. */
@NullMarked
package dev.firn.inspect;

import org.jspecify.annotations.NullMarked;
