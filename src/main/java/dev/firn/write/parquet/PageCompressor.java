package dev.firn.write.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Assembles and compresses pages, one at a time, for all the columns and files of a task. */
final class PageCompressor implements AutoCloseable {
  private final CompressionCodecName codec;
  private final int zstdLevel;
  private final ByteSink page = new ByteSink();
  private final ByteSink compressed = new ByteSink();

  /**
   * Used in place of parquet-java's zstd codec, which sets up a new stream for every page. That
   * takes a tenth longer for a full page, and three times as long for one of 200 values.
   */
  private @Nullable ZstdCompressCtx zstd;

  private @Nullable CodecFactory otherCodecs;

  PageCompressor(String codec, int zstdLevel) {
    this.zstdLevel = zstdLevel;
    this.codec = CompressionCodecName.fromConf(codec);
  }

  CompressionCodecName codec() {
    return codec;
  }

  /** Returns an empty buffer for the next page's content. */
  ByteSink startPage() {
    page.clear();
    return page;
  }

  byte[] compress(ByteSink content) throws IOException {
    if (codec != CompressionCodecName.ZSTD) {
      if (otherCodecs == null) {
        otherCodecs =
            new CodecFactory(new Configuration(false), ParquetProperties.DEFAULT_PAGE_SIZE);
      }
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      otherCodecs
          .getCompressor(codec)
          .compress(BytesInput.from(content.bytes(), 0, content.size()))
          .writeAllTo(out);
      return out.toByteArray();
    }
    if (zstd == null) {
      zstd = new ZstdCompressCtx().setLevel(zstdLevel);
    }
    compressed.clear();
    compressed.extend(Math.toIntExact(Zstd.compressBound(content.size())));
    int size =
        zstd.compressByteArray(
            compressed.bytes(), 0, compressed.size(), content.bytes(), 0, content.size());
    return Arrays.copyOf(compressed.bytes(), size);
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
    if (otherCodecs != null) {
      otherCodecs.release();
    }
  }
}
