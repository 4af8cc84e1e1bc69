package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Tests {@code json.carry} in whole syncs. */
class ChildTablesIT extends LocalRun {
  private static final String ITEMS = "json.records_path=items";
  private static final String CARRY = "json.carry=[order_id]";

  private void writeJson(String name, String text) {
    write("s/" + name, text.replace('\'', '"'));
  }

  @Test
  void aCarriedFieldCanBeAKey() {
    String[] settings = {
      ITEMS,
      "json.carry={id: order_id, note: note}",
      "mode=upsert",
      "key=[order_id, id]",
      "single_pass_from=1B"
    };
    writeJson("a.jsonl", "{'items': [{'id': 1, 'n': 1}], 'id': 7, 'note': null}\n");
    writeJson("b.jsonl", "{'id': 8, 'items': [{'id': 1, 'n': 2}]}\n");
    writeJson("c.jsonl", "{'id': 9}\n");
    sync(0, settings);
    writeJson("d.jsonl", "{'id': 7, 'items': [{'id': 1, 'n': 3}], 'note': 'late'}\n");
    sync(0, settings);
    assertThat(query("select order_id, id, n, note from s order by 1"))
        .containsExactly("7|1|3|late", "8|1|2|null");
  }

  @Test
  void aMistypedFieldOrPathHoldsTheFilesUntilItIsCorrected() {
    writeJson("a.jsonl", "{'items': [{'n': 1}], 'order_id': 7}\n");
    assertThat(sync(3, "json.records_path=itms", CARRY).toString()).contains("No record has");
    assertThat(sync(3, ITEMS, "json.carry=[ordr_id]", "--dry-run").toString()).contains("ordr_id");
    assertThat(sync(3, ITEMS, "json.carry=[ordr_id]").toString()).contains("names ordr_id");
    sync(0, ITEMS, CARRY);
    assertThat(columns()).containsExactlyInAnyOrder("order_id|bigint", "n|bigint");
    assertThat(query("select order_id, n from s")).containsExactly("7|1");
  }

  @Test
  void aFirstFileWithoutRowsIsHeldOnlyUntilTheTableExists() {
    writeJson("a.jsonl", "{'order_id': 6}\n");
    sync(3, ITEMS, CARRY);
    writeJson("b.jsonl", "{'items': [{'n': 1}], 'order_id': 7}\n");
    assertThat(sync(3, ITEMS, CARRY)).containsEntry("rows", 1);
    assertThat(sync(0, ITEMS, CARRY)).containsEntry("files_held", 0);
  }
}
