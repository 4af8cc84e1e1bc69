package dev.firn.cursor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.Lake;
import dev.firn.cursor.CursorIndex.Standing;
import dev.firn.job.Destination;
import dev.firn.schema.Fault;
import dev.firn.schema.Header;
import dev.firn.source.SourceFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CursorTableTest {
  private static final TableKey ORDERS = new TableKey("orders", UUID.randomUUID().toString());
  private static final Conditions CONDITIONS = new Conditions("s1", "t1");
  private static final Instant NOON = Instant.parse("2026-10-29T12:00:00Z");

  private Lake lake;
  private CursorTable cursor;

  @BeforeEach
  void open(@TempDir Path warehouse) {
    lake = Lake.open(new Destination.Local(warehouse, Map.of()), "n");
    cursor = new CursorTable(lake);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private static SourceFile file(String name, String version) {
    return new SourceFile("s3://b/orders/" + name, version, 1, NOON);
  }

  private CursorIndex recorded(Entry... entries) {
    cursor.record(cursor.read(ORDERS, null), List.of(entries));
    return cursor.read(ORDERS, null);
  }

  @Test
  void onlyTheNewestLoadedVersionIsDoneAndFileTimesPlayNoPart() {
    CursorIndex index =
        recorded(
            new Entry.Loaded(file("a", "v2"), 1, NOON.plusSeconds(1)),
            new Entry.Loaded(file("a", "v1"), 1, NOON));
    assertThat(index.standing(file("a", "v2"), CONDITIONS)).isEqualTo(new Standing.Done());
    assertThat(index.standing(file("a", "v1"), CONDITIONS)).isEqualTo(new Standing.Pending());
    // S3 dates a multipart upload from its start, so it can appear with a time older than any
    // other.
    assertThat(
            index.standing(
                new SourceFile("s3://b/orders/late", "v1", 1, Instant.EPOCH), CONDITIONS))
        .isEqualTo(new Standing.Pending());
    assertThat(cursor.read(new TableKey("orders", UUID.randomUUID().toString()), index).mark())
        .isEmpty();
  }

  @Test
  void aVerdictStandsWhileItsConditionsDoAndNeverMovesTheMark() {
    Fault fault = new Fault(7L, "amount", "why");
    CursorIndex index =
        recorded(
            new Entry.Held(file("h", "v1"), fault, CONDITIONS),
            new Entry.Empty(file("e", "v1"), CONDITIONS));
    assertThat(index.mark()).isEmpty();
    assertThat(index.standing(file("h", "v1"), CONDITIONS)).isEqualTo(new Standing.Held(fault));
    assertThat(index.standing(file("h", "v1"), new Conditions("s1", "t2")))
        .isEqualTo(new Standing.Pending());
    assertThat(index.standing(file("e", "v1"), new Conditions("s1", "t2")))
        .isEqualTo(new Standing.Done());
    assertThat(index.standing(file("e", "v1"), new Conditions("s2", "t1")))
        .isEqualTo(new Standing.Pending());
  }

  @Test
  void aBatchIsLaterThanTheMarkEvenIfThisClockIsBehind() {
    CursorIndex index = recorded(new Entry.Loaded(file("a", "v1"), 1, NOON));
    assertThat(index.nextBatchTime(NOON.minusSeconds(3600))).isEqualTo(NOON.plusMillis(1));
    assertThat(index.nextBatchTime(NOON.plusSeconds(1))).isEqualTo(NOON.plusSeconds(1));
  }

  @Test
  void anIndexCatchesUpWithARivalsEntries() {
    CursorIndex ours = recorded(new Entry.Loaded(file("a", "v1"), 1, NOON));
    recorded(
        new Entry.Loaded(file("b", "v1"), 1, NOON.plusMillis(1)),
        new Entry.Named(Map.of(new Header("A \"b\"", 2), "a_b_2")));
    assertThat(cursor.read(ORDERS, ours).loadedUrls()).hasSize(2);
    assertThat(ours.spellings().columns()).containsEntry(new Header("A \"b\"", 2), "a_b_2");
  }
}
