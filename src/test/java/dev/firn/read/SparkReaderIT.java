package dev.firn.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.firn.cli.InProcess;
import dev.firn.read.columnar.Variants;
import dev.firn.sync.report.StreamSummary;
import dev.firn.testing.AvroFiles;
import dev.firn.testing.FaultProxy;
import dev.firn.testing.Packs;
import dev.firn.testing.Programs;
import dev.firn.testing.RestCatalog;
import dev.firn.testing.Shop;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads files from S3 with {@code reader: spark}. */
class SparkReaderIT {
  @AutoClose private final Shop shop = new Shop();

  private static String reader(String format, String options) {
    return "defaults={reader: spark, format: %s, options: {%s}}".formatted(format, options);
  }

  private static void assertHeld(StreamSummary summary, Map<String, String> reasons) {
    assertThat(summary.held()).hasSameSizeAs(reasons);
    summary
        .held()
        .forEach(
            (url, why) ->
                assertThat(why.reason())
                    .contains(reasons.get(url.substring(url.lastIndexOf('/') + 1)))
                    .doesNotContain("firn://"));
  }

  private List<Object> rows(String columns) {
    return shop.query("SELECT concat_ws('|', %s) FROM orders ORDER BY id".formatted(columns));
  }

  @Test
  void everyNameLoadsOnceWithItsOwnHeaderAndOnlyBadFilesAreHeld() {
    String csv = reader("csv", "header: true, inferSchema: true");
    List<String> names =
        List.of("_north.csv", "r[1].csv", "r1.csv", "*", "a{b,c} %20:é.csv", "x=1/a.csv");
    names.forEach(name -> shop.put("orders/" + name, "id,zip\n" + names.indexOf(name) + ",007\n"));
    shop.put("orders/turned.CSV.GZ", Packs.compress("gz", Packs.bytes("zip,id\nAB1,6\n")));
    shop.put("orders/header.csv", "id,zip\n");
    shop.put("orders/nothing.csv", "");
    shop.put("orders/long.csv", "id,zip\n7,1,surplus\n");
    shop.put("orders/latin.csv", "id,zip\n8,é\n".getBytes(ISO_8859_1));
    shop.put("orders/packed.csv", Packs.compress("gz", Packs.bytes("id\n9\n")));
    shop.put("orders/all.zip", Packs.zip("a.csv", "id\n9\n"));

    assertHeld(
        shop.sync(csv),
        Map.of(
            "long.csv", "7,1,surplus",
            "latin.csv", "not valid UTF-8",
            "packed.csv", "compressed with gzip",
            "all.zip", "archive"));
    assertThat(shop.columns()).containsExactlyInAnyOrder("id int", "zip string", "x long");
    assertThat(rows("id, zip, x"))
        .containsExactly("0|007", "1|007", "2|007", "3|007", "4|007", "5|007|1", "6|AB1");
    assertThat(RestCatalog.column(shop.admin, "orders", "_source_file"))
        .containsAll(
            names.stream().map(name -> "s3://" + shop.bucket + "/data/orders/" + name).toList());
    assertThat(shop.sync(csv).filesLoaded()).isZero();

    shop.put("orders/wider.csv", "id,zip,paid\n5000000000,010,true\n");
    assertThat(shop.firn("sync --json --dry-run", csv).stream("orders")).contains(entry("rows", 1));
    assertThat(shop.sync(csv).rows()).isEqualTo(1);
    assertThat(shop.columns()).contains("id long", "paid boolean");
    assertThat(rows("id, zip")).hasSize(8).endsWith("5000000000|010");
    assertThat(shop.firn("verify", csv).code()).isZero();
  }

  @Test
  void onlyEqualHeadersShareASchemaAndBadlyCompressedTextIsHeldInAnyMode() throws IOException {
    shop.put("orders/a.csv", "id,zip\n1,a\n");
    shop.put("orders/b.csv", "id,zip\r\n2,b\r\n");
    shop.put("orders/c.csv", "\nzip,id\nc,3\n");
    shop.put("orders/d.csv", "\nid,zip\n4,d\n");
    SnappyCodec snappy = new SnappyCodec();
    snappy.setConf(new Configuration(false));
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    try (OutputStream out = snappy.createOutputStream(whole)) {
      out.write(Packs.bytes("id,zip\n5,e\n"));
    }
    shop.put("orders/whole.snappy", whole.toByteArray());
    shop.put("orders/cut.snappy", Arrays.copyOf(whole.toByteArray(), whole.size() - 1));
    shop.put("orders/frame.lz4", Packs.compress("lz4", Packs.bytes("id\n6\n")));
    shop.put("orders/plain.bz2", "id\n7\n");

    assertHeld(
        shop.sync(reader("csv", "header: true, mode: PERMISSIVE")),
        Map.of("cut.snappy", "cut off", "frame.lz4", "a .lz4 file", "plain.bz2", "a .bz2 file"));
    assertThat(rows("id, zip")).containsExactly("1|a", "2|b", "3|c", "4|d", "5|e");
  }

  @Test
  void jsonIsUpsertedWithExpressionsAndAFieldWithoutValuesDecidesNoType() {
    String[] settings = {
      reader("json", ""),
      "defaults={mode: upsert, key: id, partition_by: kind, rename: {sort: kind}, where: id > 0, computed: {twice: 2 * id}}"
    };
    shop.put("orders/a.json", "{'id':1,'sort':'a','n':null,'o':{'x':null,'l':[]}}\n{'id':0}");
    shop.put("orders/b.json", "{'id':2,'sort':'b','n':1.5,'o':{'x':3,'l':[4]},'t':'}\\'{'}");
    shop.put("orders/joined.json", "{\"id\":3}{\"id\":4}");
    shop.put("orders/cut.json", "{\"id\":5}\n{\"id\":");
    shop.put("orders/comma.json", "\ufeff{'id':6,'n':NaN}\n{'id':7},{'id':8}");

    assertHeld(
        shop.sync(settings),
        Map.of(
            "joined.json",
            "only 1 record",
            "comma.json",
            "only 2 records",
            "cut.json",
            "cannot read the file as json"));
    shop.put("orders/c.json", "{'id':2,'sort':'c','o':{'x':5,'y':'new'}}");
    shop.sync(settings);

    assertThat(shop.columns()).contains("n double");
    assertThat(rows("twice, kind, to_json(o)"))
        .containsExactly("2|a|{\"l\":[]}", "4|c|{\"x\":5,\"y\":\"new\"}");
  }

  @Test
  void aVariantIsStoredAsJson() {
    assumeTrue(Variants.areSupported());
    shop.put("orders/a.json", "[{\"a\":[1,\"x\"]},{}]");
    shop.sync(reader("json", "singleVariantColumn: id"));

    assertThat(shop.ids()).containsExactly("[{\"a\":[1,\"x\"]},{}]");
  }

  @Test
  void sparksTypesAreStoredIntactOrHeld(@TempDir Path folder) throws IOException {
    String all =
        "1Y id, 2S small, 1.5F f, 12345678901234567890.12BD amount, DATE'1500-01-02' day, TIMESTAMP_NTZ'2026-01-02 03:04:05.678901' wall, TIMESTAMP'2026-01-02 03:04:05Z' at, X'00FF' bytes, map('k', array(named_struct('n', 3Y))) deep";
    Map<String, String> files = Map.of("a", all, "b", "2 id, INTERVAL 1 DAY took");
    for (String name : files.keySet()) {
      InProcess.spark()
          .get()
          .sql("SELECT " + files.get(name))
          .write()
          .parquet(folder.resolve(name).toString());
      try (Stream<Path> parts = Files.list(folder.resolve(name))) {
        Path part = parts.filter(file -> file.toString().endsWith(".parquet")).findFirst().get();
        shop.put("orders/" + name, Files.readAllBytes(part));
      }
    }
    shop.put("orders/c", "not Parquet at all");

    assertHeld(
        shop.sync(reader("parquet", "")), Map.of("b", "interval day", "c", "not a Parquet file"));
    assertThat(shop.columns())
        .startsWith("id int", "small int", "f float", "amount decimal(22,2)", "day date")
        .contains("wall timestamp", "at timestamptz", "bytes binary");
    assertThat(rows("id, small, f, amount, day, wall, at, hex(bytes), to_json(deep)"))
        .containsExactly(
            "1|2|1.5|12345678901234567890.12|1500-01-02|2026-01-02 03:04:05.678901|2026-01-02 03:04:05|00FF|{\"k\":[{\"n\":3}]}");
  }

  @Test
  void anAvroFileThatIsCutOffIsHeldAndARewrittenOneIsReplaced() {
    String[] settings = {reader("avro", ""), "defaults.on_rewrite=replace"};
    byte[] avro = AvroFiles.of("null", "{'name':'id','type':'long'}", "{'id':1}", "{'id':2}");
    shop.put("orders/whole", avro);
    shop.put("orders/cut.avro", Arrays.copyOf(avro, avro.length - 17));
    assertHeld(shop.sync(settings), Map.of("cut.avro", "cut off"));
    assertThat(shop.ids()).containsExactlyInAnyOrder(1L, 2L);

    shop.put("orders/whole", AvroFiles.of("snappy", "{'name':'id','type':'long'}", "{'id':3}"));
    shop.sync(settings);
    assertThat(shop.ids()).containsExactly(3L);
  }

  @Test
  void xmlIsHeldIfSparkWouldMissRows() {
    shop.put("orders/a.xml", "<all><r id='1'><a><b>x</b></a></r><r id='2'></r></all>");
    shop.put("orders/none.xml", "<all/>");
    shop.put("orders/other.xml", "<all><row id='3'></row></all>");
    shop.put("orders/cut.xml", "<all><r id='4'></r><");

    assertHeld(
        shop.sync(reader("xml", "rowTag: r, attributePrefix: at_"), "defaults.rename.at_id=id"),
        Map.of("other.xml", "No element is named <r>", "cut.xml", ""));
    assertThat(rows("id, a.b")).containsExactly("1|x", "2");
  }

  @Test
  void aFileThatIsReplacedAfterSparkHasReadItLoadsOnlyAsItsNewVersion() {
    shop.upload("a.csv", 1);
    String csv = reader("csv", "header: true");
    shop.sync(csv);
    shop.upload("b.csv", 2);
    AtomicBoolean replaced = new AtomicBoolean();
    try (FaultProxy source = new FaultProxy(shop.minio.endpoint())) {
      source.interfere(
          exchange -> {
            if (exchange.request().method().equals("HEAD") && !replaced.getAndSet(true)) {
              shop.upload("b.csv", 3);
            }
          });
      shop.sync(csv, "source.endpoint=" + source.endpoint());
    }
    shop.sync(csv);

    assertThat(replaced).isTrue();
    assertThat(shop.ids()).containsExactlyInAnyOrder("1", "3");
  }

  /** Gives each line of a file as a row. It ignores Spark's settings for Hadoop. */
  public static final class Lines implements RelationProvider {
    @Override
    public BaseRelation createRelation(
        SQLContext sql, scala.collection.immutable.Map<String, String> options) {
      return new LinesRelation(sql, options.apply("path"));
    }
  }

  private static final class LinesRelation extends BaseRelation implements TableScan {
    private final SQLContext sql;
    private final String path;

    LinesRelation(SQLContext sql, String path) {
      this.sql = sql;
      this.path = path;
    }

    @Override
    public SQLContext sqlContext() {
      return sql;
    }

    @Override
    public StructType schema() {
      return new StructType().add("id", "string").add("nothing", "void");
    }

    @Override
    public RDD<Row> buildScan() {
      return JavaSparkContext.fromSparkContext(sql.sparkContext())
          .parallelize(List.of(path), 2)
          .flatMap(
              name -> {
                var file = new org.apache.hadoop.fs.Path(name);
                try (InputStream in = file.getFileSystem(new Configuration()).open(file)) {
                  String text = new String(in.readAllBytes(), ISO_8859_1);
                  return text.lines().map(line -> RowFactory.create(line, null)).iterator();
                }
              })
          .rdd();
    }
  }

  @Test
  void anotherPartysDataSourceLoads() {
    shop.put("orders/[a].own", "x\ny\n");
    shop.sync(reader(Lines.class.getName(), ""));

    assertThat(shop.columns()).containsExactly("id string");
    assertThat(shop.ids()).containsExactlyInAnyOrder("x", "y");
  }

  @Test
  void aDataSourceThatIsMissingOrIgnoresTheFileLoadsNothing() {
    shop.upload("a.csv", 1);
    assertThat(shop.firn("sync", reader("nosuch", "")).expect(2).toString())
        .contains("data source nosuch", "--jars");

    Programs.Output jdbc =
        shop.firn("sync", reader("jdbc", "url: 'jdbc:sqlite::memory:', query: SELECT 1 id"));
    assertThat(jdbc.toString()).contains("did not open the file");
  }
}
