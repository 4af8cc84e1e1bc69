package dev.firn.cli.process;

import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.api.Test;

class WarmUpTest {
  /** A step that failed would go unnoticed in a run, which would only be slower. */
  @Test
  void everyStepRunsToItsEnd() {
    assertThatNoException().isThrownBy(WarmUp::sessionBuilder);
    assertThatNoException().isThrownBy(WarmUp::sparkSql);
    assertThatNoException().isThrownBy(WarmUp::icebergWriters);
  }
}
