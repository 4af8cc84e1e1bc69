package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.cli.InProcess;
import dev.firn.sync.Simulation.Mode;
import dev.firn.write.MemoryRows.Missing;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Schedules} has the options for running more schedules. */
class SimulationTest {
  private static final long SCHEDULES = Schedules.count(6);

  @TempDir Path folder;

  @BeforeAll
  static void silenceLogs() {
    InProcess.silenceLogs();
  }

  @ParameterizedTest
  @EnumSource
  void theTableFollowsTheSource(Mode mode) throws InterruptedException, ExecutionException {
    simulate(mode, Missing.NOTHING, Schedules.FIRST, SCHEDULES);
  }

  @ParameterizedTest
  @EnumSource(names = {"GUARD", "RECOVERY"})
  void itLoadsAFileTwiceWithout(Missing missing) {
    assertThatThrownBy(() -> simulate(Mode.APPEND, missing, 0, 4))
        .hasMessageContaining("a version loaded twice");
  }

  @Test
  void wideningLosesValuesWithoutTheFill() {
    assertThatThrownBy(() -> simulate(Mode.APPEND, Missing.FILL, 0, 4))
        .hasMessageContaining("amounts that were changed");
  }

  @Test
  void aDeletedKeyComesBackWithoutTombstones() {
    assertThatThrownBy(() -> simulate(Mode.UPSERT, Missing.TOMBSTONES, 0, 4))
        .hasMessageContaining("a key that came back");
  }

  @Test
  void aRowIsLostIfTombstonesOutliveTheirLoads() {
    assertThatThrownBy(() -> simulate(Mode.CORRECTED_UPSERT, Missing.VOIDING, 0, 8))
        .hasMessageContaining("a reason to leave out");
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMBSTONES", "NEIGHBOURS"})
  void aVersionEndsInTheWrongPlaceWithout(Missing missing) {
    assertThatThrownBy(() -> simulate(Mode.CORRECTED_HISTORY, missing, 0, 4))
        .hasMessageContaining("the end of the version");
  }

  private void simulate(Mode mode, Missing missing, long first, long schedules)
      throws InterruptedException, ExecutionException {
    List<AssertionError> failures =
        Schedules.failures(
            first,
            schedules,
            seed -> {
              try (Simulation simulation = new Simulation(mode, missing, seed, folder)) {
                simulation.run();
              }
            });
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }
}
