package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.sync.Simulation.Mode;
import dev.firn.write.MemoryRows.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Checks a simulation's table against the uploads, without using the cursor. */
final class Oracle {
  final List<Upload> uploads = new ArrayList<>();

  /**
   * Versions that an unload may have removed for good; {@code surelyOut} has those that it
   * certainly removed.
   */
  final Set<Upload> mayBeOut = new HashSet<>();

  final Set<Upload> surelyOut = new HashSet<>();

  /** Files that an unload or a reload has been started for. */
  final Set<String> corrected = new HashSet<>();

  final UpsertOracle upserts;

  private final Mode mode;
  private List<Row> rows = List.of();

  Oracle(Mode mode, UpsertOracle upserts) {
    this.upserts = upserts;
    this.mode = mode;
  }

  List<Row> rows() {
    return rows;
  }

  /** Checks what must hold after every commit. */
  void see(List<Row> now) {
    assertThat(now)
        .as("amounts that were changed")
        .allMatch(row -> Objects.equals(row.amount(), uploads.get((int) row.n() - 1).amount()));
    if (mode.isUpsert()) {
      assertThat(now)
          .map(row -> List.of(row.k(), mode.keepsHistory() ? row.n() : 0))
          .doesNotHaveDuplicates();
      upserts.catchUp();
    } else if (mode == Mode.APPEND || mode == Mode.SKIP) {
      assertThat(rows)
          .as("rows that were lost")
          .allMatch(row -> now.contains(row) || corrected.contains(row.file()));
    }
    rows = now;
    if (!mode.isUpsert()) {
      now.stream().map(Row::file).distinct().forEach(this::checkLoads);
    }
  }

  private void checkLoads(String url) {
    List<Upload> loads = loads(url);
    assertThat(loads)
        .as("loads of " + url)
        .noneMatch(surelyOut::contains)
        .hasSizeLessThan(mode == Mode.APPEND ? 100 : 2);
    for (int i = 1; i < loads.size(); i++) {
      assertThat(loads.get(i)).as("a version loaded twice").isNotEqualTo(loads.get(i - 1));
    }
  }

  /** The versions of a file that the table has, oldest load first. Each must be there whole. */
  List<Upload> loads(String url) {
    return rows.stream()
        .filter(row -> row.file().equals(url))
        .collect(Collectors.groupingBy(Row::batch, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            load ->
                uploads.stream()
                    .filter(upload -> upload.isWhole(load))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("not a whole file: " + load)))
        .toList();
  }

  /**
   * Returns whether the table reflects this version of a file, as it must after a successful sync.
   */
  boolean reflects(Upload file) {
    if (file.bad() || mayBeOut.contains(file)) {
      return true;
    }
    if (mode.isUpsert()) {
      return file.hasRows()
          ? upserts.isLoaded(file)
          : !mode.isCorrected() || !upserts.hasLoadOf(file.url());
    }
    List<Upload> loads = loads(file.url());
    if (!file.hasRows()) {
      return loads.isEmpty() || mode == Mode.APPEND || mode == Mode.SKIP;
    }
    return !loads.isEmpty() && (mode == Mode.SKIP || loads.get(loads.size() - 1).equals(file));
  }
}
