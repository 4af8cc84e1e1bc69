/**
 * Represents JSON's objects and arrays, and relates them to the fields of Iceberg's nested types.
 */
@NullMarked
package dev.firn.schema.nested;

import org.jspecify.annotations.NullMarked;
