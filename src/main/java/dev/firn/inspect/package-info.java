/** Commands that look at a job: check, discover, status, history, query and Snowflake's SQL. */
@NullMarked
package dev.firn.inspect;

import org.jspecify.annotations.NullMarked;
