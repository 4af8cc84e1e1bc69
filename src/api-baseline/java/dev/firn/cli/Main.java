package dev.firn.cli;

/** The released signatures, with which the build compares the real class. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    throw new UnsupportedOperationException();
  }
}
