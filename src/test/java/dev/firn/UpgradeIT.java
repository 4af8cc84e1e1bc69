package dev.firn;

import static dev.firn.ReleasedWarehouse.put;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.firn.cli.InProcess;
import dev.firn.testing.Json;
import dev.firn.testing.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Checks that a warehouse which an earlier version of firn wrote, in storage format 1, is read
 * completely and continues to load. The fixture comes from {@link ReleasedWarehouse}, run on commit
 * 3a5bc22.
 */
class UpgradeIT {
  private static Path job;

  /**
   * Restores the warehouse and syncs once. No file is new, so that sync must neither load a file
   * nor forget a hold.
   */
  @BeforeAll
  static void upgrade() throws IOException {
    ReleasedWarehouse.restore(UpgradeIT.class.getResourceAsStream("/upgrade/format-1.zip"));
    job = ReleasedWarehouse.job();
    Programs.Output first = firn("sync").expect(3);
    assertThat(Json.objects(first.json().get("streams")))
        .hasSize(8)
        .allSatisfy(
            stream ->
                assertThat(stream)
                    .contains(
                        entry("files_loaded", 0),
                        entry("files_newly_held", 0),
                        entry("files_held", stream.get("stream").equals("held") ? 2 : 0)));
    firn("verify", "--values").expect(0);
  }

  private static Programs.Output firn(String command, String... arguments) {
    return InProcess.firn(
        job.getParent(),
        Map.of(),
        Stream.concat(Stream.of(command, job.toString(), "--json"), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private static Map<String, Object> sync(int code, String stream, String... flags) {
    return firn(
        "sync",
        Stream.concat(Stream.of("--stream", stream), Stream.of(flags)).toArray(String[]::new))
        .expect(code)
        .stream(stream);
  }

  private static List<String> query(String sql) {
    return Json.objects(firn("query", sql).expect(0).json().get("rows")).stream()
        .map(row -> row.values().stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  private static List<String> rows(String table) {
    return query("select id, n from `%s` order by id".formatted(table));
  }

  @Test
  void heldFilesLoadOnceTheyAreCleared() {
    put("held/c.csv", "id,n\n4,4\n5,5\n");
    assertThat(sync(3, "held")).contains(entry("files_loaded", 1), entry("files_held", 1));
    sync(0, "held", "--set=streams.held.null_values=[many]");
    assertThat(rows("held")).containsExactly("1|1", "2|2", "3|null", "4|4", "5|5");
  }

  @Test
  void anUnloadedFileStaysOutUntilItIsReloaded() {
    put("unload/c.csv", "id,n\n4,4\n");
    sync(0, "unload");
    assertThat(rows("unload")).containsExactly("1|1", "2|2", "4|4");
    assertThat(firn("history", "--stream", "unload").expect(0).out()).contains("removed");
    sync(0, "unload", "--reload=unload/b");
    assertThat(rows("unload")).containsExactly("1|1", "2|2", "3|3", "4|4");
  }

  @Test
  void aWidenedColumnKeepsItsValuesAndTakesMore() {
    put("widen/c.csv", "id,n\n4,4.25\n");
    sync(0, "widen");
    assertThat(rows("widen")).containsExactly("1|1.0", "2|2.0", "3|2.5", "4|4.25");
  }

  @Test
  void anUpsertComparesNewRowsWithTheStoredOnes() {
    put("upsert/c.csv", "id,n\n1,4\n2,9\n4,4\n");
    sync(0, "upsert");
    assertThat(rows("upsert")).containsExactly("1|5", "2|9", "3|3", "4|4");
  }

  @Test
  void aChangedFileReplacesTheRowsThatTheReleaseWrote() {
    put("replace/a.csv", "id,n\n8,8\n");
    sync(0, "replace");
    assertThat(rows("replace")).containsExactly("8|8");
  }

  @Test
  void theStoredHeaderMappingAndConventionsStillApply() {
    put("spelled/b.csv", "id;day;Price (%);Price ($)\n2;04/05/2031;3;2,5\n");
    sync(0, "spelled");
    assertThat(query("select day, price, price_2 from spelled order by id"))
        .containsExactly("2031-04-25|1.5|2", "2031-05-04|2.5|3");
  }

  @Test
  void aRollbackPastALoadOfTheReleaseIsNoticed() {
    String table = "firn." + ReleasedWarehouse.NAMESPACE + ".rollback";
    String first =
        query("select snapshot_id from %s.snapshots where parent_id is null".formatted(table))
            .get(0);
    query("call system.rollback_to_snapshot('%s', %s)".formatted(table, first));

    assertThat(sync(2, "rollback").get("error").toString()).contains("rollback/b.csv");
    sync(0, "rollback", "--force");
    assertThat(rows("rollback")).containsExactly("1|1", "2|2", "3|3");
  }
}
