/**
 * Runs the page writer in the tasks of a write, under Spark's {@code writeTo} or on this JVM's own
 * threads.
 */
@NullMarked
package dev.firn.write.page;

import org.jspecify.annotations.NullMarked;
