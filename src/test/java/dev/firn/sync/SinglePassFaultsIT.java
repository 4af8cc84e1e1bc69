package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.catalog.CatalogNamespace;
import dev.firn.schema.ColumnChange;
import dev.firn.schema.rules.ValueRules;
import dev.firn.sync.report.StreamSummary;
import dev.firn.sync.report.SyncListener;
import dev.firn.sync.report.SyncListener.Pass;
import dev.firn.sync.report.SyncListener.Step;
import dev.firn.testing.FaultProxy;
import dev.firn.testing.GlueStandIn;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.StandIn.Reply;
import dev.firn.write.Tables;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A first load in a single pass meets crashes, concurrent runs and refusals, on Horizon, where it
 * renames a scratch table, and on a REST catalog, where it stages the table's creation.
 */
class SinglePassFaultsIT extends ExactlyOnce {
  private static final String GUESS = "defaults.single_pass_from=1";

  @BeforeEach
  void upload() {
    shop.upload("1.csv", 1);
    shop.upload("2.csv", 2);
    shop.upload("3.csv", 3);
  }

  private void use(String catalog) {
    if (catalog.equals("rest")) {
      shop.replace("destination", RestCatalog.destination(shop.namespace));
    }
  }

  private void assertLoadedOnce() {
    assertRows(1, 2, 3);
    assertThat(shop.tables()).containsExactlyInAnyOrder("orders", "firn_files");
    assertThat(shop.orders().schemas()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"horizon", "rest"})
  void onlyTheSampledFilesAreFetchedTwice(String catalog) {
    use(catalog);
    assertOnlyTheSampleIsFetchedTwice();
    assertLoadedOnce();
  }

  @Test
  void glueLoadsInOnePassToo() {
    try (GlueStandIn glue = new GlueStandIn()) {
      shop.replace("destination", glue.destination(shop.bucket));
      assertOnlyTheSampleIsFetchedTwice();
      assertThat(shop.query("select id from orders")).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  private void assertOnlyTheSampleIsFetchedTwice() {
    try (FaultProxy source = new FaultProxy(shop.minio.endpoint())) {
      shop.sync(GUESS, "source.endpoint=" + source.endpoint());

      assertThat(source.takeRequests())
          .map(request -> request.target().replaceAll(".*/", ""))
          .filteredOn(name -> name.endsWith(".csv"))
          .containsExactlyInAnyOrder("1.csv", "3.csv", "1.csv", "2.csv", "3.csv");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"horizon", "rest"})
  void aWrongGuessLeavesNothingBehind(String catalog) {
    use(catalog);
    shop.put("orders/2.csv", "id,note,late\n2,order 2,1.5\n");
    shop.sync(GUESS);

    assertLoadedOnce();
    assertThat(shop.columns()).containsExactly("id long", "note string", "late double");
    assertThat(shop.storedDataFiles()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"horizon, WRITE", "rest, ANNOUNCE", "horizon, COMMIT"})
  void aRunDies(String catalog, Step step) {
    use(catalog);
    dieAfter(step, 1, GUESS);
    shop.sync(GUESS);
    assertLoadedOnce();
  }

  @Test
  void theScratchTableOfAKilledRunIsDropped() {
    try (CatalogNamespace horizon = CatalogNamespace.open(shop.job())) {
      Tables.prepare(
          horizon,
          "orders",
          List.of(new ColumnChange.Add("id", Types.StringType.get(), null)),
          shop.job().defaults().layout(),
          ValueRules.DEFAULT);
    }
    assertThat(shop.tables()).singleElement().asString().startsWith("firn_new_orders_");

    shop.sync(GUESS);
    assertLoadedOnce();
  }

  @ParameterizedTest
  @ValueSource(strings = {"horizon", "rest"})
  void aSecondRunCreatesTheTableDuringTheWrite(String catalog) {
    use(catalog);
    AtomicLong rivalRows = new AtomicLong();
    Consumer<Object> cue = cue(Pass.LOADING, 1, () -> rivalRows.set(shop.sync(GUESS).rows()));
    StreamSummary ours =
        shop.sync(
            new SyncListener() {
              @Override
              public void started(String stream, Pass pass, int files) {
                cue.accept(pass);
              }
            },
            GUESS);

    assertThat(ours.failure()).isNull();
    assertThat(ours.rows()).isZero();
    assertThat(rivalRows).hasValue(3);
    assertLoadedOnce();
    assertThat(shop.storedDataFiles()).hasSize(1);
  }

  @Test
  void aSecondRunLoadsTheTableAsSoonAsItIsPublished() {
    StreamSummary ours = shop.sync(after(Step.WRITE, 1, shop::sync), GUESS);

    assertThat(ours.failure()).isNull();
    assertThat(ours.rows()).isZero();
    assertLoadedOnce();
    assertThat(shop.storedDataFiles()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void horizonRefusesTheRenameOrItsReplyIsLost(boolean renamed) {
    try (FaultProxy catalog = new FaultProxy(URI.create(shop.horizon.uri()))) {
      catalog.interfere(
          exchange -> {
            if (!exchange.request().target().endsWith("/rename")) {
              exchange.forward();
            } else if (renamed) {
              exchange.forward();
              exchange.reset();
            } else {
              exchange.answer(new Reply(403, "", Map.of()));
            }
          });
      String uri = catalog.endpoint() + URI.create(shop.horizon.uri()).getPath();
      assertThat(shop.sync(GUESS, "destination.uri=" + uri).rows()).isEqualTo(3);
    }
    assertLoadedOnce();
    assertThat(shop.orders().location().contains("firn_new_")).isEqualTo(renamed);
  }
}
