package dev.firn.bench;

import dev.firn.testing.FaultProxy;
import dev.firn.testing.FaultProxy.Request;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a sync of small files asks of the source, the warehouse and the catalog. */
record RequestBench(Sizes sizes) {

  private record Asked(int files, List<Request> ofSource, int ofWarehouse, int ofCatalog) {
    double getsPerFile() {
      return (double) (count("GET") - listings()) / files;
    }

    long listings() {
      return ofSource.stream().filter(request -> request.target().contains("list-type=")).count();
    }

    long count(String method) {
      return ofSource.stream().filter(request -> request.method().equals(method)).count();
    }
  }

  void count(Scores scores) {
    List<Asked> few = twoSyncs(sizes.smallFiles(50));
    List<Asked> many = twoSyncs(sizes.smallFiles(5000));
    // A first load also surveys its files, so the target is for a sync into an existing table.
    scores.show("requests: first load, GETs for each file", many.get(0).getsPerFile());
    compare(scores, "requests: first load, ", few.get(0), many.get(0));
    scores.exactly(1, "requests: next sync, GETs for each file", many.get(1).getsPerFile());
    compare(scores, "requests: next sync, ", few.get(1), many.get(1));
  }

  private static void compare(Scores scores, String sync, Asked few, Asked many) {
    scores.exactly(0, sync + "HEADs on the source", many.count("HEAD"));
    scores.show(sync + "pages of listings", many.listings());
    scores.show(sync + "to the warehouse", many.ofWarehouse());
    scores.show(sync + "to the catalog, files: " + few.files(), few.ofCatalog());
    scores.exactly(
        few.ofCatalog(), sync + "to the catalog, files: " + many.files(), many.ofCatalog());
  }

  /** A first load of so many files, and a sync of as many again. */
  private static List<Asked> twoSyncs(Input each) {
    Input both = new Input(each.format(), 2 * each.files(), each.rows());
    Path folder = InputFiles.folder(both);
    List<Path> files = InputFiles.under(folder);
    String bucket = Minio.get().newBucket();
    try (FaultProxy source = new FaultProxy(Minio.get().endpoint());
        FaultProxy storage = new FaultProxy(Minio.get().endpoint());
        FaultProxy catalog = new FaultProxy(RestCatalog.uri());
        Warehouse warehouse = Warehouse.rest(catalog.endpoint(), storage.endpoint())) {
      ProcessBuilder sync =
          Launch.firn(Origin.inBucket(bucket, source.endpoint()), warehouse, Launch.HEAP);
      List<Asked> syncs = new ArrayList<>();
      for (int first = 0; first < files.size(); first += each.files()) {
        Origin.upload(bucket, folder, files.subList(first, first + each.files()));
        Programs.run(sync).expect(0);
        syncs.add(
            new Asked(
                each.files(),
                source.takeRequests(),
                storage.takeRequests().size(),
                catalog.takeRequests().size()));
      }
      warehouse.expect(both.streamNames(), both.totals());
      return syncs;
    }
  }
}
