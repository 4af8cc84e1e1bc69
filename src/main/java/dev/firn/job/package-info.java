/** The validated, immutable settings of a job; secrets; failures. */
@NullMarked
package dev.firn.job;

import org.jspecify.annotations.NullMarked;
