package dev.firn.read.task;

import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** A session that another program owns. Tasks run on its executors, however it was started. */
public record GivenSession(SparkSession session) implements Supplier<SparkSession> {
  @Override
  public SparkSession get() {
    return session;
  }

  /** Returns the Hadoop settings with which Spark's own readers would reach storage. */
  public Configuration hadoopSettings() {
    return session.sessionState().newHadoopConf();
  }
}
