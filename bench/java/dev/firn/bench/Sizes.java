package dev.firn.bench;

import dev.firn.bench.Input.Format;

/** The inputs at the sizes that the targets are for, or at a fraction of them. */
record Sizes(int divisor) {
  static final Sizes FULL = new Sizes(1);
  static final Sizes TRIAL = new Sizes(50);

  int of(int full) {
    return Math.max(1, full / divisor);
  }

  Input tenMillionRows() {
    return new Input(Format.CSV, 16, of(625_000));
  }

  Input smallFiles(int count) {
    return new Input(Format.CSV, of(count), 200);
  }

  Input streams(int count) {
    return new Input(Format.CSV, of(count), 5, 200, 1);
  }

  /** The number of files divides 16, so that they always have the same rows. */
  Input gigabyte(int files) {
    return new Input(Format.CSV_WITH_LINE_BREAKS, files, of(875_000) * 16 / files);
  }
}
