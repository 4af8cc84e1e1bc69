package dev.firn.bench;

import dev.firn.testing.FaultProxy;
import dev.firn.testing.FaultProxy.Request;
import dev.firn.testing.Minio;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Counts the requests that a sync of small files makes to the source, the warehouse and the
 * catalog.
 */
record RequestBench(Sizes sizes) {

  private record SyncRequests(int files, List<Request> ofSource, int ofWarehouse, int ofCatalog) {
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
    List<SyncRequests> few = twoSyncs(sizes.smallFiles(50));
    List<SyncRequests> many = twoSyncs(sizes.smallFiles(5000));
    // A first load also reads the start of a few files, to guess the columns.
    scores.atMost(1.01, "requests: first load, GETs for each file", many.get(0).getsPerFile());
    compare(scores, "requests: first load, ", few.get(0), many.get(0));
    scores.exactly(1, "requests: next sync, GETs for each file", many.get(1).getsPerFile());
    compare(scores, "requests: next sync, ", few.get(1), many.get(1));
  }

  private static void compare(Scores scores, String sync, SyncRequests few, SyncRequests many) {
    scores.exactly(0, sync + "HEADs on the source", many.count("HEAD"));
    scores.show(sync + "pages of listings", many.listings());
    scores.show(sync + "to the warehouse", many.ofWarehouse());
    scores.show(sync + "to the catalog, files: " + few.files(), few.ofCatalog());
    scores.exactly(
        few.ofCatalog(), sync + "to the catalog, files: " + many.files(), many.ofCatalog());
  }

  /**
   * Runs a first load and then a second sync, each with the given input's number of new files, and
   * returns the requests of both.
   */
  private static List<SyncRequests> twoSyncs(Input each) {
    Input both = new Input(each.format(), 2 * each.files(), each.rows());
    Path folder = InputFiles.folder(both);
    List<Path> files = InputFiles.under(folder);
    String bucket = Minio.get().newBucket();
    try (FaultProxy source = new FaultProxy(Minio.get().endpoint());
        FaultProxy storage = new FaultProxy(Minio.get().endpoint());
        FaultProxy catalog = new FaultProxy(RestCatalog.uri());
        Warehouse warehouse = Warehouse.rest(catalog.endpoint(), storage.endpoint())) {
      ProcessBuilder sync =
          CommandLines.firn(
              InputLocation.inBucket(bucket, source.endpoint()), warehouse, CommandLines.HEAP);
      // By default, only the larger first load would take a single pass.
      sync.command().add("--set=defaults.single_pass_from=1KB");
      List<SyncRequests> syncs = new ArrayList<>();
      for (int first = 0; first < files.size(); first += each.files()) {
        InputLocation.upload(bucket, folder, files.subList(first, first + each.files()));
        Programs.run(sync).expect(0);
        syncs.add(
            new SyncRequests(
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
