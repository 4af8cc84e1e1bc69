/** Turns a job file and flags into a validated job. */
@NullMarked
package dev.firn.config;

import org.jspecify.annotations.NullMarked;
