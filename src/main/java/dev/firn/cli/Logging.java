package dev.firn.cli;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.spark.SparkConf;

/** Keeps the logs of Spark and the libraries off the screen, unless they are asked for. */
final class Logging {
  private Logging() {}

  static void silence() {
    // Spark sets up its logging on first use, over whatever it finds, so let it go first, quietly.
    new SparkConf(false).initializeLogIfNecessary(false, true);
    reset(Level.OFF);
  }

  /** No lower than INFO, since HTTP clients log whole requests, secrets included, at DEBUG. */
  static void show(Console console) {
    reset(Level.INFO);
    ToConsole appender = new ToConsole(console);
    appender.start();
    LoggerContext.getContext(false).getRootLogger().addAppender(appender);
  }

  private static void reset(Level level) {
    var builder = ConfigurationBuilderFactory.newConfigurationBuilder();
    Configurator.reconfigure(builder.add(builder.newRootLogger(level)).build());
  }

  /** Libraries log what servers and files say, so their lines get the same care as firn's own. */
  private static final class ToConsole extends AbstractAppender {
    private static final String PATTERN = "%d{HH:mm:ss.SSS} %p %c{1}: %m%n%ex";

    private final Console console;

    ToConsole(Console console) {
      super(
          "firn",
          null,
          PatternLayout.newBuilder().withPattern(PATTERN).build(),
          true,
          Property.EMPTY_ARRAY);
      this.console = console;
    }

    @Override
    public void append(LogEvent event) {
      console.detail(toSerializable(event).toString());
    }
  }
}
