package dev.firn.source.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.diagnostics.Failure;
import dev.firn.source.s3.ParallelListing.Page;
import dev.firn.source.spi.SourceFile;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests that a divided listing has exactly the keys of a plain one, in fewer rounds. */
class ParallelListingTest {
  private static final Comparator<String> BY_BYTES =
      Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);

  /** The order of a store that walks a file system, in which a/b comes before a-b. */
  private static final Comparator<String> BY_FOLDERS =
      Comparator.comparing(key -> key.replace('/', '\0'));

  private static final Comparator<String> UNSORTED =
      Comparator.comparing((String key) -> key.hashCode() * 0x9E3779B9).thenComparing(BY_BYTES);

  private enum StartAfter {
    OBEYED,
    IGNORED,
    REFUSED
  }

  /** A bucket in memory, which counts requests, and the rounds that they would take. */
  private static final class Bucket implements ParallelListing.Prefix {
    final NavigableSet<String> keys;
    final int pageSize;
    StartAfter startAfter = StartAfter.OBEYED;
    Runnable beforeRequest = () -> {};
    Random shortPages;
    int requests;
    int rounds;
    private boolean inRound;

    Bucket(Comparator<String> order, int pageSize, int count, IntFunction<String> key) {
      this.keys = new TreeSet<>(order);
      this.pageSize = pageSize;
      IntStream.range(0, count).mapToObj(key).forEach(keys::add);
    }

    @Override
    public Page page(String token, String after) {
      beforeRequest.run();
      requests++;
      rounds += inRound ? 0 : 1;
      inRound = true;
      if (after != null && startAfter == StartAfter.REFUSED) {
        throw Failure.retryable("Not implemented");
      }
      String from = token != null ? token : startAfter == StartAfter.OBEYED ? after : null;
      List<String> page = new ArrayList<>();
      int size = shortPages == null || from == null ? pageSize : shortPages.nextInt(pageSize + 1);
      var rest = (from == null ? keys : keys.tailSet(from, false)).iterator();
      while (rest.hasNext() && page.size() < size) {
        page.add(rest.next());
      }
      return new Page(
          page.stream().map(SourceFile::at).toList(),
          !rest.hasNext() ? null : page.isEmpty() ? from : page.get(page.size() - 1));
    }

    @Override
    public String key(SourceFile file) {
      inRound = false;
      return file.url();
    }

    @Override
    public boolean exists(String key) {
      return keys.contains(key);
    }

    List<String> list() {
      List<String> listed = new ArrayList<>();
      new ParallelListing(this, Runnable::run, file -> listed.add(file.url())).run();
      return listed;
    }
  }

  private static Map<String, IntFunction<String>> layouts(int count, int page, Random random) {
    LocalDate day = LocalDate.of(2021, 7, 20);
    Map<String, IntFunction<String>> all = new LinkedHashMap<>();
    all.put("counter", i -> "part-%08d.csv".formatted(i));
    all.put("unpadded counter", i -> "orders_" + i + ".csv");
    all.put("uuid", i -> new UUID(random.nextLong(), random.nextLong()) + ".json");
    all.put("time", i -> "e-" + day.atStartOfDay().plusSeconds(i * 60_000L / page + 1) + ".gz");
    for (int perDay : List.of(page / 10, page, page * 3, page * 30)) {
      all.put(perDay + " a day", i -> "dt=%s/part-%08d.csv".formatted(day.plusDays(i / perDay), i));
    }
    all.put(
        "regions",
        i ->
            "%s/%s/%s"
                .formatted(
                    List.of("ap-south-1", "eu", "eu-west-2", "us").get(Math.min(3, i % 10)),
                    day.plusDays(i * 300L / count).toString().replace('-', '/'),
                    Long.toString(random.nextLong() >>> 1, 36)));
    all.put("outliers", i -> i == 0 ? "README" : i == 1 ? "zz" : "data/export-%07d".formatted(i));
    all.put("words", i -> text(random, "abcdefghijklmnopqrstuvwxyz", 12));
    return all;
  }

  private static String text(Random random, String alphabet, int longest) {
    int[] letters = alphabet.codePoints().toArray();
    int[] text =
        random.ints(random.nextInt(longest + 1), 0, letters.length).map(i -> letters[i]).toArray();
    return new String(text, 0, text.length);
  }

  @Test
  void aLargeListingTakesAFractionOfTheRoundsForAFewMoreRequests() {
    int pages = 1000;
    layouts(pages * 20, 20, new Random(1))
        .forEach(
            (name, layout) -> {
              Bucket bucket = new Bucket(KeyRange.ORDER::compare, 20, pages * 20, layout);
              assertThat(sorted(bucket.list())).isEqualTo(sorted(bucket.keys));
              int plain = (bucket.keys.size() + 19) / 20;
              assertThat(bucket.requests).as(name).isLessThanOrEqualTo(plain * 106 / 100);
              assertThat(bucket.rounds).as(name).isLessThan(plain / 3);
            });
  }

  private static List<String> sorted(Collection<String> keys) {
    return keys.stream().sorted().toList();
  }

  @Test
  void aSmallListingCostsNoExtraRequestAndKeepsItsOrder() {
    Bucket bucket = new Bucket(BY_BYTES, 10, 100, "%03d"::formatted);
    assertThat(bucket.list()).containsExactlyElementsOf(bucket.keys);
    assertThat(bucket.requests).isEqualTo(10);
  }

  @Test
  void everyKeyIsListedOnceWhateverTheStoreDoes() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int count = random.nextInt(1500);
      List<IntFunction<String>> layouts = new ArrayList<>(layouts(count, 10, random).values());
      IntFunction<String> awkward = i -> text(random, "/-. +%a0é\uE000\uFFFD😀𝒳", 6);
      IntFunction<String> usual = layouts.get(random.nextInt(layouts.size()));
      int awkwardShare = List.of(0, 1, 1000).get(random.nextInt(3));
      Bucket bucket =
          new Bucket(
              List.of(BY_BYTES, BY_BYTES, BY_FOLDERS, Comparator.<String>naturalOrder(), UNSORTED)
                  .get(random.nextInt(5)),
              1 + random.nextInt(6),
              count,
              i -> (random.nextInt(1000) < awkwardShare ? awkward : usual).apply(i));
      bucket.startAfter = StartAfter.values()[Math.max(0, random.nextInt(8) - 5)];
      bucket.shortPages = random.nextInt(4) == 0 ? random : null;
      assertThat(sorted(bucket.list())).as("seed %d", seed).isEqualTo(sorted(bucket.keys));
    }
  }

  @Test
  void keysThatStayAreListedOnceWhileOthersComeAndGo() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      Bucket bucket = new Bucket(BY_BYTES, 5, 2000, i -> "%05d".formatted(i * 2));
      TreeSet<String> staying = new TreeSet<>(bucket.keys);
      bucket.beforeRequest =
          () -> {
            for (int i = 0; i < 5; i++) {
              String gone = "%05d".formatted(random.nextInt(4000));
              bucket.keys.remove(gone);
              staying.remove(gone);
              bucket.keys.add("%05d".formatted(random.nextInt(4000)));
            }
          };
      assertThat(bucket.list()).doesNotHaveDuplicates().containsAll(staying);
    }
  }

  @Test
  void aControlFileStillFollowsItsDataFile() {
    Bucket bucket =
        new Bucket(
            BY_BYTES, 21, 10_000, i -> "pay%04d.%s".formatted(i / 2, i % 2 == 0 ? "csv" : "done"));
    List<String> listed = bucket.list();
    assertThat(listed).isNotEqualTo(sorted(listed));
    for (int i = 0; i < listed.size(); i += 2) {
      assertThat(listed.get(i + 1)).isEqualTo(listed.get(i).replace("csv", "done"));
    }
  }

  @Test
  void aPageThatCannotBeFetchedFailsTheListing() {
    Bucket bucket = new Bucket(BY_BYTES, 5, 2000, "%05d"::formatted);
    bucket.beforeRequest =
        () -> {
          if (bucket.requests > 200) {
            throw Failure.retryable("The store is down");
          }
        };
    assertThatThrownBy(bucket::list).isInstanceOf(Failure.class).hasMessage("The store is down");
  }
}
