package dev.firn.bench;

import dev.firn.bench.Input.Format;

/**
 * Provides the benchmark's inputs, either at the full sizes that the targets apply to or at a
 * fraction of those sizes.
 */
record Sizes(int divisor) {
  static final Sizes FULL = new Sizes(1);
  static final Sizes TRIAL = new Sizes(50);

  int of(int full) {
    return Math.max(1, full / divisor);
  }

  Input tenMillionRows() {
    return new Input(Format.CSV, 16, of(625_000));
  }

  Input fiveMillionRows() {
    return new Input(Format.CSV, 8, of(625_000));
  }

  Input wideRows() {
    return new Input(Format.CSV, 16, of(25_000)).shaped(Input.Shape.WIDE);
  }

  Workload fortyRows() {
    return repeated(new Workload(Input.FORTY_ROWS));
  }

  /** Returns the same load, to be timed three times, except in a trial. */
  Workload repeated(Workload work) {
    return new Workload(work.input(), work.setting(), of(3));
  }

  Input smallFiles(int count) {
    return new Input(Format.CSV, of(count), 200);
  }

  Input streams(int count) {
    return new Input(Format.CSV, Input.Shape.PLAIN, of(count), 5, 200, 1);
  }

  /**
   * Returns a gigabyte of CSV in this many files. The number must be a divisor of 16, so that the
   * total rows are always the same.
   */
  Input gigabyte(int files) {
    return new Input(Format.CSV_WITH_LINE_BREAKS, files, of(875_000) * 16 / files);
  }
}
