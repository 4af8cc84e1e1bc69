package dev.firn.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CellsTest {
  @Test
  void rowsKeepTheirCellsWhateverTheirLengths() {
    Random random = new Random(1);
    Cells.Builder builder = new Cells.Builder();
    List<List<String>> expected = new ArrayList<>();
    List<Cells> built = new ArrayList<>();
    for (int row = 0; row < 200; row++) {
      builder.startRow();
      List<String> texts = new ArrayList<>();
      for (int cell = random.nextInt(12); cell >= 0; cell--) {
        String text =
            random.nextInt(8) == 0
                ? null
                : (row + "é" + cell).repeat(random.nextInt(1 << random.nextInt(17)));
        texts.add(text);
        if (text == null) {
          builder.addNull();
        } else {
          builder.add(("," + text).toCharArray(), 1, text.length());
        }
      }
      expected.add(texts);
      built.add(builder.build());
    }

    assertThat(expected.equals(built)).isTrue();
  }
}
