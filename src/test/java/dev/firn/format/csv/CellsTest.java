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
    Cells cells = new Cells();
    for (int row = 0; row < 200; row++) {
      cells.clear();
      List<String> texts = new ArrayList<>();
      for (int cell = random.nextInt(12); cell >= 0; cell--) {
        String text =
            random.nextInt(8) == 0
                ? null
                : (row + "é" + cell).repeat(random.nextInt(1 << random.nextInt(17)));
        texts.add(text);
        if (text == null) {
          cells.addNull();
        } else {
          cells.addChars(("," + text).toCharArray(), 1, text.length());
        }
      }
      assertThat(texts.equals(cells)).as("row %d", row).isTrue();
    }
  }
}
