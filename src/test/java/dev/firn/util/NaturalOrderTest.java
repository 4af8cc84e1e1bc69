package dev.firn.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.lang3.RandomStringUtils;
import org.junit.jupiter.api.Test;

class NaturalOrderTest {
  @Test
  void numbersSortByValue() {
    List<String> sorted =
        List.of("a", "a1", "a02", "a2", "a2b", "a10", "a99999999999999999999", "b");
    List<String> shuffled = new ArrayList<>(sorted);
    Collections.shuffle(shuffled, new Random(1));
    assertThat(shuffled.stream().sorted(NaturalOrder.OF_NAMES)).containsExactlyElementsOf(sorted);
  }

  @Test
  void theOrderIsTotal() {
    Random random = new Random(2);
    List<String> names =
        Stream.generate(
                () ->
                    RandomStringUtils.random(
                        random.nextInt(6), 0, 0, false, false, "0019-/az".toCharArray(), random))
            .limit(400)
            .distinct()
            .sorted(NaturalOrder.OF_NAMES)
            .toList();
    assertThat(names).map(NaturalOrder::sortKey).isSorted();
    for (int i = 0; i < names.size(); i++) {
      for (int j = 0; j < names.size(); j++) {
        assertThat(Integer.signum(NaturalOrder.OF_NAMES.compare(names.get(i), names.get(j))))
            .isEqualTo(Integer.compare(i, j));
      }
    }
  }
}
