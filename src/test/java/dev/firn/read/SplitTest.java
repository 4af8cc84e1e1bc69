package dev.firn.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.source.SourceFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SplitTest {

  private static List<SourceFile> files(LongStream sizes) {
    return sizes
        .mapToObj(size -> new SourceFile(UUID.randomUUID().toString(), "1", size, Instant.EPOCH))
        .toList();
  }

  @Test
  void workIsSharedEvenlyButLittleWorkIsNotScattered() {
    assertThat(Split.pack(files(LongStream.generate(() -> 50L << 20).limit(16)), 2))
        .extracting(split -> split.files().size())
        .containsExactly(4, 4, 4, 4);
    assertThat(Split.pack(files(LongStream.of(100, 100, 100)), 64)).hasSize(1);
  }

  @Property(seed = "6")
  void everyFileIsInOneSplitAtItsOwnPosition(@ForAll long seed) {
    Random random = new Random(seed);
    List<SourceFile> files =
        files(
            random
                .ints(1 + random.nextInt(200), 0, 35)
                .mapToLong(bits -> random.nextLong(1L << bits)));
    List<SourceFile> packed = new ArrayList<>();
    for (Split split : Split.pack(files, 1 + random.nextInt(64))) {
      assertThat(split.first()).isEqualTo(packed.size());
      assertThat(split.files()).isNotEmpty();
      packed.addAll(split.files());
    }
    assertThat(packed).isEqualTo(files);
  }
}
