package dev.firn.job;

/** What becomes of a file that changes after it was loaded. */
public enum OnRewrite {
  APPEND,
  REPLACE,
  SKIP
}
