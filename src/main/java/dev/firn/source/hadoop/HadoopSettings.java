package dev.firn.source.hadoop;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Builds a Hadoop configuration that includes the cluster's own settings, without needing a Spark
 * session.
 */
public final class HadoopSettings {
  private static final String PREFIX = "spark.hadoop.";

  private HadoopSettings() {}

  /**
   * Returns the settings that were passed to spark-submit as {@code --conf spark.hadoop.KEY=VALUE},
   * without the prefix. They are system properties, which only the driver has.
   */
  public static Map<String, String> fromSpark() {
    return PropertyUtil.propertiesWithPrefix(
        System.getProperties().stringPropertyNames().stream()
            .collect(Collectors.toMap(key -> key, key -> System.getProperty(key, ""))),
        PREFIX);
  }

  /** Returns the settings in which a configuration differs from this machine's own files. */
  public static Map<String, String> beyondDefaults(Configuration configuration) {
    Configuration defaults = new Configuration();
    Map<String, String> properties = new HashMap<>();
    for (Map.Entry<String, String> setting : configuration) {
      if (!setting.getValue().equals(defaults.getRaw(setting.getKey()))) {
        properties.put(setting.getKey(), setting.getValue());
      }
    }
    return properties;
  }

  /**
   * Returns a configuration made from the cluster's configuration files, Spark's {@code
   * spark.hadoop} settings and the given properties. The given properties override Spark's
   * settings, which override the files.
   */
  public static Configuration with(Map<String, String> properties) {
    Configuration configuration = new Configuration();
    fromSpark().forEach(configuration::set);
    properties.forEach(configuration::set);
    return configuration;
  }
}
