package dev.firn.schema.rules;

import java.io.Serializable;

/**
 * The settings for reading objects and arrays into structs, lists and maps.
 *
 * @param asStruct whether a new column of objects or arrays gets a nested type, and not JSON text
 * @param maxFields the most fields that one column may have, at all depths together
 * @param maxDepth the most levels of nesting that a value may have
 * @param recordSize the {@code limits.record_size} setting
 * @param detectsIds whether a file is held if the keys of its objects look like ids
 */
public record NestingRules(
    boolean asStruct, int maxFields, int maxDepth, int recordSize, boolean detectsIds)
    implements Serializable {
  public static final NestingRules DEFAULT = new NestingRules(false, 2000, 200, 64 << 20, true);
}
