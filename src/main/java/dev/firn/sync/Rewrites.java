package dev.firn.sync;

/** What to tell someone whose loaded files have changed. */
public final class Rewrites {
  public static final String ADVICE =
      "rows can appear twice (on_rewrite: append); _source_version tells the copies apart. on_rewrite: replace keeps only a file's"
          + " last version, and sync --reload does that once";

  private Rewrites() {}
}
