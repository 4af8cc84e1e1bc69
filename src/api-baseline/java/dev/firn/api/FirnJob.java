package dev.firn.api;

import org.apache.spark.sql.SparkSession;

/** The released signatures, with which the build compares the real class. */
public final class FirnJob {
  private FirnJob() {}

  public static FirnJob load(String location) {
    throw new UnsupportedOperationException();
  }

  public static FirnJob parse(String yaml) {
    throw new UnsupportedOperationException();
  }

  public SyncSummary sync(SparkSession spark) {
    throw new UnsupportedOperationException();
  }
}
