package dev.firn.testing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Casts for JSON that has been read into maps and lists. */
@SuppressWarnings("unchecked")
public final class Json {
  private Json() {}

  public static Map<String, Object> object(Object value) {
    return value == null ? new HashMap<>() : (Map<String, Object>) value;
  }

  public static List<Map<String, Object>> objects(Object value) {
    return (List<Map<String, Object>>) value;
  }
}
