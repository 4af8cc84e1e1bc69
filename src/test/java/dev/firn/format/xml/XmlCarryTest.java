package dev.firn.format.xml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.firn.testing.Reads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code xml.carry}. */
class XmlCarryTest {
  private static Reads.Result read(String carry, String xml, String... settings) {
    return Reads.file(
        "a.xml", xml, ArrayUtils.addAll(settings, "xml.row_tag=line", "xml.carry=" + carry));
  }

  @Test
  void eachRowGetsTheFieldsOfTheNearestElementThatHasThem() {
    read(
            "[_no, city, _v]",
            """
            <?xml version="1.0"?>
            <orders v="2">
              <order no="1"><buyer no="9"><city>x</city></buyer><lines><line sku="a"/><line sku="b"/></lines><city>Oslo</city></order>
              <order no="2"/>
              <order><city/><line sku="c"/></order>
              <order no="4"><line sku="d"/></order>
              <city>Rome</city>
            </orders>
            \ufeff<?xml version="1.0"?><orders><line sku="e"/></orders>""")
        .assertColumns("_sku string", "_no long", "city string", "_v long")
        .assertRows("a|1|Oslo|2", "b|1|Oslo|2", "c|null|null|2", "d|4|Rome|2", "e|null|null|null");
  }

  @Test
  void aPathNamesAFieldInsideAnElement() {
    read(
            "{head.id: order_id, head._v: v, head.who.name: who}",
            "<r><o><line n='1'/><head v='2'><id>7</id><who><name>a</name></who></head></o><o><line n='2'/></o></r>")
        .assertColumns("_n long", "order_id long", "v long", "who string")
        .assertRows("1|7|2|a", "2|null|null|null");
    read("[o._no]", "<r><o no='1'><line n='1'/></o></r>").assertHeld(1, "contains this row");
  }

  @Test
  void repeatedAndNestedFieldsAreJsonText() {
    read("[tag, who]", "<o><line n='1'/><tag>a</tag><who id='7'/><tag>b</tag></o>")
        .assertRows("1|[\"a\",\"b\"]|{\"_id\":\"7\"}");
  }

  @Test
  void aFieldMayFollowMoreRowsThanStayInMemory() {
    String order = "<order><line n='1'/><who><id>7</id></who></order>";
    assertThat(read("[who, total]", "<r>" + order.repeat(15_000) + "<total>5</total></r>").rows())
        .hasSize(15_000)
        .allMatch(row -> row.toString().equals("[1, {\"id\":\"7\"}, 5]"));
  }

  @Test
  void whatCannotBeCarriedIsHeld() {
    String xml = "<r><order id='1'><line id='2'/></order></r>";
    read("[_id]", xml).assertHeld(1, "xml: {carry: {\"_id\":\"parent_id\"}}");
    read("{_id: parent_id}", xml).assertRows("2|1");
    read("[id]", xml).assertHeld(null, "xml.carry names id");
    read("[order]", xml).assertHeld(1, "contains this row");
    read("[d]", "<r><d>1</d><line n='1'/><d>2</d><line n='2'/></r>")
        .assertHeld(1, "before and after");
    read("[d]", "<r><line n='1'/>\n<d>").assertHeld(2, "cut off");
    read("[_no]", "<r><error/></r>").assertHeld(null, "No element is named <line>");
    read("[_no]", "<r><order no='1'/></r>").assertRows();
    assertThatThrownBy(() -> Reads.settings("xml.carry=[id]"))
        .hasMessageContaining("needs xml.row_tag");
  }

  @Test
  void aSchemaGivesTheCarriedFieldsTheirTypes(@TempDir Path folder) throws IOException {
    Path xsd =
        Files.writeString(
            folder.resolve("a.xsd"),
            """
            <xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
              <xs:element name="order"><xs:complexType>
                <xs:sequence>
                  <xs:element name="line" maxOccurs="unbounded"><xs:complexType><xs:attribute name="n" type="xs:int"/></xs:complexType></xs:element>
                  <xs:element name="tag" type="xs:int" maxOccurs="unbounded"/>
                </xs:sequence>
                <xs:attribute name="no" type="xs:string"/>
              </xs:complexType></xs:element>
            </xs:schema>""");
    String xml = "<r v='3'><order no='1'><line n='2'/><tag>5</tag></order></r>";
    read("[_no, tag, _v]", xml, "xml.xsd=" + xsd)
        .assertColumns("_n int", "_no string", "tag list<int>", "_v long")
        .assertRows("2|1|[5]|3");
    read("[tag]", xml.replace(">5<", ">x<"), "xml.xsd=" + xsd).assertHeld(1, "violates the schema");
  }
}
