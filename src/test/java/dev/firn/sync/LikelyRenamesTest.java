package dev.firn.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.schema.HeaderMapping;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.rules.HoldReason;
import dev.firn.source.spi.SourceFile;
import dev.firn.sync.infer.BatchFindings;
import dev.firn.sync.infer.InferencePass;
import dev.firn.sync.report.SyncListener;
import dev.firn.write.Tables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LikelyRenamesTest extends UploadFixture {

  private BatchFindings infer(List<NestedField> columns, int from, int to) {
    List<SourceFile> files = new ArrayList<>();
    stream.stream.list(stream.source, files::add);
    files.sort(Comparator.comparing(SourceFile::url));
    TargetSchema target =
        new TargetSchema(columns, HeaderMapping.NONE, stream.stream.settings().reading().values());
    return InferencePass.run(
        stream.rows(), stream.stream, files.subList(from, to), target, new SyncListener() {});
  }

  private BatchFindings inferSecondFile() {
    return infer(
        Tables.schema(
                infer(List.of(), 0, 1).draft().changes(),
                stream.stream.settings().reading().values())
            .columns(),
        1,
        2);
  }

  private String suggestion(BatchFindings findings) {
    return StringUtils.substringBetween(
        String.join("\n", findings.columnNotes(stream.stream, Optional.empty())), "rename: {", "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          id,name,n;1,a,2         | id,client,n;1,b,2             | "client":"name"
          id,qty,t;1,2,a          | id,t,Quantity;1,a,2.5         | "quantity":"qty"
          id,cust_id,a;1,2,x      | id,b,customer_id;1,true,3     | "customer_id":"cust_id"
          id,first,last;1,a,b     | id,first_name,last_name;1,a,b | "first_name":"first","last_name":"last"
          id,day;1,2026-01-01     | id,on;1,04/05/2026            | "on":"day"
          id,name,n;1,a,2         | id,paid,n;1,true,2            |
          id,fax,n;1,a,2          | id,n,country;1,2,b            |
          id,name,n;1,a,2         | id,name,client;1,a,b          |
          id,name;1,a             | id,client;1,                  |
          id,sales_2025;1,2       | id,sales_2026;1,2             |
          id,min_price,t;1,2,a    | id,t,max_price;1,a,2          |
          id,a,b,c;1,x,x,x        | id,d,e,f;1,x,x,x              |
          {"id":1,"colour":"a"}   | {"id":1,"color":"a"}          | "color":"colour"
          {"id":1,"url":"a"}      | {"id":1,"button":"a"}         |
          {"id":1,"click_x":1}    | {"id":1,"click_y":1}          |
          {"id":1,"error":"a"}    | {"id":1,"error_text":"a"};{"id":2};{"id":3} |
          """)
  void aRenameIsSuggestedOnlyIfItIsLikely(String first, String second, String expected) {
    open("mode: append");
    String extension = first.startsWith("{") ? ".jsonl" : ".csv";
    write("1" + extension, first.replace(';', '\n'));
    write("2" + extension, second.replace(';', '\n'));

    assertThat(suggestion(infer(List.of(), 0, 2))).as("in a first load").isEqualTo(expected);
    assertThat(suggestion(inferSecondFile())).as("in a later load").isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"columns: [id, qty, day]", "on_schema_change: hold, on_error: rescue"})
  void aSimilarNameIsSuggestedEvenIfItGetsNoColumn(String settings) {
    open(settings);
    write("1.csv", "id,qty,day\n1,2,3\n");
    write("2.csv", "id,quantity,shop\n1,2,3\n");

    assertThat(suggestion(inferSecondFile())).isEqualTo("\"quantity\":\"qty\"");
  }

  @Test
  void aHoldSuggestsTheWholeSettingWhichLoadsTheFile() {
    open("on_schema_change: hold, rename: {name: Full_Name, n: total}");
    write("1.csv", "id,name,n\n1,a,2\n");
    write("2.csv", "id,Client: no,n\n1,a,2\n");

    HoldReason hold = inferSecondFile().held().values().iterator().next();
    assertThat(hold.reason()).contains("client_no may be a new name for full_name");
    assertThat(suggestion(inferSecondFile())).isNull();

    stream.change("on_schema_change: hold, " + hold.settings().get(0).yaml());
    BatchFindings renamed = inferSecondFile();
    assertThat(renamed.held()).isEmpty();
    assertThat(renamed.draft().changes()).isEmpty();
  }
}
