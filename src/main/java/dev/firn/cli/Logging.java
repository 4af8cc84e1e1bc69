package dev.firn.cli;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.appender.ConsoleAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.spark.SparkConf;

/** Keeps the logs of Spark and the libraries off the screen, unless they are asked for. */
final class Logging {
  private Logging() {}

  static void silence() {
    // Spark sets up its logging on first use, over whatever it finds, so let it go first, quietly.
    new SparkConf(false).initializeLogIfNecessary(false, true);
    configure(Level.OFF);
  }

  /** No lower than INFO, since HTTP clients log whole requests, secrets included, at DEBUG. */
  static void show() {
    configure(Level.INFO);
  }

  private static void configure(Level level) {
    var builder = ConfigurationBuilderFactory.newConfigurationBuilder();
    builder.add(
        builder
            .newAppender("stderr", "Console")
            .addAttribute("target", ConsoleAppender.Target.SYSTEM_ERR)
            .add(
                builder
                    .newLayout("PatternLayout")
                    .addAttribute("pattern", "%d{HH:mm:ss.SSS} %p %c{1}: %m%n%ex")));
    builder.add(builder.newRootLogger(level).add(builder.newAppenderRef("stderr")));
    Configurator.reconfigure(builder.build());
  }
}
