package dev.firn.schema;

/** A value that its column cannot hold unchanged. */
final class Misfit extends RuntimeException {
  private final String value;

  Misfit(String value) {
    super(null, null, false, false);
    this.value = value;
  }

  String value() {
    return value;
  }
}
