package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.FaultProxy;
import dev.firn.testing.FaultProxy.Request;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.Shop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a sync asks of the source and the catalog. */
class RequestsIT {
  @AutoClose private final Shop shop = new Shop();
  @AutoClose private final FaultProxy source = new FaultProxy(shop.minio.endpoint());
  @AutoClose private final FaultProxy catalog = new FaultProxy(RestCatalog.uri());

  @BeforeEach
  void loadAFirstFile() {
    Map<String, Object> destination = RestCatalog.destination(shop.namespace);
    destination.put("uri", catalog.endpoint().toString());
    shop.replace("destination", destination);
    upload(0, 1);
  }

  private void upload(int from, int to) {
    IntStream.range(from, to).forEach(id -> shop.upload(id + ".csv", id));
    source.takeRequests();
    catalog.takeRequests();
    assertThat(shop.sync("source.endpoint=" + source.endpoint()).rows()).isEqualTo(to - from);
  }

  @Test
  void eachNewFileCostsOneGetAndNoCallToTheCatalog() {
    upload(1, 2);
    int callsForOne = catalog.takeRequests().size();
    upload(2, 82);

    assertThat(catalog.takeRequests()).hasSize(callsForOne);
    List<Request> requests = source.takeRequests();
    assertThat(requests).extracting(Request::method).containsOnly("GET");
    assertThat(requests.stream().filter(request -> request.target().endsWith(".csv")))
        .hasSize(80)
        .doesNotHaveDuplicates();
  }

  @Test
  void aReplyOfTheCatalogThatBreaksOffIsAskedForAgain() {
    AtomicBoolean broken = new AtomicBoolean();
    catalog.interfere(
        exchange -> {
          if (exchange.request().target().contains("/tables/orders") && !broken.getAndSet(true)) {
            exchange.relay(exchange::reset);
          }
        });
    upload(1, 2);

    assertThat(broken).isTrue();
    assertThat(shop.ids()).containsExactlyInAnyOrder(0L, 1L);
  }
}
