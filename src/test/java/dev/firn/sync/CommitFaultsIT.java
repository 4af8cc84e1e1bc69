package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.sync.report.StreamSummary;
import dev.firn.sync.report.SyncListener;
import dev.firn.sync.report.SyncListener.Step;
import dev.firn.testing.StandIn.Reply;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No row is lost or doubled when a commit or its reply is lost, or maintenance runs in between. */
class CommitFaultsIT extends ExactlyOnce {
  /**
   * Lets the table's next commit succeed, runs an action, and then sends firn a different reply.
   */
  private void landNextCommit(String table, Runnable beforeReply, Reply reply) {
    shop.horizon.onNextCommit(
        table,
        apply -> {
          apply.get();
          beforeReply.run();
          return reply;
        });
  }

  private void aConcurrentRunLoadsAThirdFile() {
    shop.upload("3.csv", 5);
    shop.sync();
  }

  static Stream<Reply> answersToACommitThatLanded() {
    return Stream.of(
        Reply.LOST,
        Reply.SEND_AGAIN,
        Reply.error(504, "Timeout", "late"),
        Reply.error(401, "NotAuthorizedException", "expired"),
        Reply.error(409, "CommitFailedException", "stale"));
  }

  @ParameterizedTest
  @MethodSource("answersToACommitThatLanded")
  void aCommitSucceedsButItsReplySaysOtherwise(Reply reply) {
    loadFirstThenUploadSecond();
    for (String table : List.of("orders", "firn_files")) {
      landNextCommit(table, () -> {}, reply);
    }
    assertThat(shop.sync().rows()).isEqualTo(2);
    assertRows(1, 2, 3, 4);
  }

  @Test
  void aCommitIsLostOnItsWay() {
    loadFirstThenUploadSecond();
    shop.horizon.onNextCommit("orders", apply -> Reply.LOST);
    assertThat(shop.sync().rows()).isEqualTo(2);
    assertRows(1, 2, 3, 4);
  }

  /** Only the cursor knows the type of a column that an expression reads and the table drops. */
  @Test
  void theCursorsFirstCommitIsLostAfterTheTableWasCreated() {
    shop.upload("1.csv", 1, 2);
    shop.horizon.onNextCommit("firn_files", apply -> Reply.LOST);
    StreamSummary summary =
        shop.sync(
            new SyncListener() {}, "defaults={where: \"note = 'order 2'\", drop_columns: [note]}");
    assertThat(summary.failure()).isNull();
    assertThat(shop.ids()).containsExactly(2L);
  }

  static Stream<Reply> answersToACommitOnItsWay() {
    return Stream.of(Reply.LOST, Reply.error(409, "CommitFailedException", "locked"));
  }

  @ParameterizedTest
  @MethodSource("answersToACommitOnItsWay")
  void aCommitThatWasGivenUpSucceedsLate(Reply reply) {
    loadFirstThenUploadSecond();
    AtomicReference<Supplier<Reply>> inFlight = new AtomicReference<>();
    shop.horizon.onNextCommit(
        "orders",
        apply -> {
          inFlight.set(apply);
          return reply;
        });
    StreamSummary summary =
        shop.sync(
            after(Step.WRITE, 2, () -> assertThat(inFlight.get().get().status()).isEqualTo(200)));
    assertThat(summary.rows()).isEqualTo(2);
    assertRows(1, 2, 3, 4);
  }

  @Test
  void aConcurrentRunCommitsAValueThatMustBeUnique() {
    loadFirstThenUploadSecond();
    shop.upload("3.csv", 4, 5);
    shop.sync(
        after(Step.WRITE, 1, () -> shop.sync("defaults.exclude=2.csv")),
        "defaults.exclude=3.csv",
        "defaults.unique=[id]");
    assertThat(shop.ids()).containsExactlyInAnyOrder(1L, 2L, 4L, 5L);
  }

  @Test
  void aCommitIsResentAfterAConcurrentRunHasBuiltOnIt() {
    loadFirstThenUploadSecond();
    landNextCommit("orders", this::aConcurrentRunLoadsAThirdFile, Reply.SEND_AGAIN);
    shop.sync();
    assertRows(1, 2, 3, 4, 5);
  }

  @Test
  void aCommitIsResentAfterItsSnapshotHasExpired() {
    loadFirstThenUploadSecond();
    landNextCommit(
        "orders",
        () -> {
          aConcurrentRunLoadsAThirdFile();
          expireSnapshots();
        },
        Reply.SEND_AGAIN);
    assertThat(shop.sync().rows()).isEqualTo(2);
    assertRows(1, 2, 3, 4, 5);
  }

  @Test
  void aCompactionsCommitIsResent() {
    loadFirstThenUploadSecond();
    shop.sync();
    landNextCommit("orders", () -> {}, Reply.SEND_AGAIN);
    compact();
    assertRows(1, 2, 3, 4);
  }

  @Test
  void aCompactionDuringAWriteCostsNoSecondPass() {
    loadFirstThenUploadSecond();
    shop.sync();
    shop.upload("3.csv", 5);
    syncWith(Step.PLAN, this::compact);
    assertThat(shop.storedDataFiles()).hasSize(4);
    assertRows(1, 2, 3, 4, 5);
  }

  @Test
  void expiryHidesAConcurrentRunsCommitBehindACompaction() {
    loadFirstThenUploadSecond();
    syncWith(
        Step.PLAN,
        () -> {
          shop.sync();
          compact();
          expireSnapshots();
        });
    assertRows(1, 2, 3, 4);
  }

  @Test
  void compactionAndExpiryComeBetweenACrashAndTheNextRun() {
    loadFirstThenUploadSecond();
    dieAfter(Step.COMMIT, 1);
    compact();
    expireSnapshots();
    assertRows(1, 2, 3, 4);
  }
}
