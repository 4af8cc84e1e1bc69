package dev.firn.cli;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** What a command takes from its process. */
record Surroundings(
    Console console,
    Path workingFolder,
    Map<String, String> environment,
    Supplier<SparkSession> spark,
    Stops stops) {}
