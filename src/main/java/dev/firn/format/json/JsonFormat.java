package dev.firn.format.json;

import dev.firn.feed.envelope.EnvelopeReader;
import dev.firn.feed.envelope.Envelopes;
import dev.firn.format.spi.Format;
import dev.firn.format.spi.OpenFile;
import dev.firn.format.spi.RecordBuilder;
import dev.firn.format.text.PeekableReader;
import dev.firn.job.ReadSettings;
import dev.firn.schema.rules.SuggestedSetting;
import java.io.IOException;
import java.io.Reader;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * The JSON format. A file may be JSON Lines, one array of records, or a sequence of JSON values.
 */
public final class JsonFormat implements Format {
  private static final int SAMPLE_SIZE = 64 * 1024;

  /** Opens the records of a file's text, or of one of its lines. */
  @FunctionalInterface
  interface Parsing {
    Records open(Reader text, long linesBefore, boolean arraysAreRecords);
  }

  @Override
  public String name() {
    return "json";
  }

  @Override
  public Set<String> extensions() {
    return Set.of("json", "jsonl", "ndjson");
  }

  @Override
  public boolean recognises(OpenFile file) throws IOException {
    PeekableReader.Sample start = file.text().peek(1024);
    return start.startsWithAny("{[") || Envelopes.startsWithMessage(file, start.text());
  }

  @Override
  public Records open(OpenFile file, RecordBuilder builder) throws IOException {
    JsonFactory factory = factory(file.settings().limits());
    PeekableReader.Sample sample = file.text().peek(SAMPLE_SIZE);
    ReadSettings settings = file.settings();
    JsonFile shared = new JsonFile(file, builder, factory);
    boolean arraysAreRecords = !sample.startsWithAny("[") || isLinesOfArrays(sample, factory);
    EnvelopeReader envelope = Envelopes.reader(file, builder, name()).orElse(null);
    Parsing parsing =
        (text, linesBefore, keepArrays) ->
            envelope == null
                ? new JsonRecords(text, linesBefore, keepArrays, shared)
                : envelope.rowsOf(new JsonTrees(text, linesBefore, settings, factory));
    Records records =
        builder.rescuesRecords() && RescuingJsonLines.isJsonLines(sample, factory)
            ? new RescuingJsonLines(file, builder, parsing, factory)
            : parsing.open(file.text(), 0, arraysAreRecords);
    if (envelope != null) {
      return records;
    }
    return new Records() {
      @Override
      public boolean next() throws IOException {
        if (records.next()) {
          return true;
        }
        shared.finish();
        if (builder.records() == 1 && settings.json().recordsPath() == null) {
          JsonEnvelope.recordsPath(sample, factory)
              .map(SuggestedSetting::yaml)
              .map(
                  "read the whole file as one row; if each object in its array should be a row, set "
                      ::concat)
              .ifPresent(file::note);
        }
        return false;
      }

      @Override
      public void close() throws IOException {
        records.close();
      }
    };
  }

  private static JsonFactory factory(ReadSettings.Limits limits) {
    return JsonFactory.builder()
        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS) // Python writes NaN.
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(Integer.MAX_VALUE)
                .maxStringLength(limits.recordSize())
                .maxNameLength(limits.recordSize())
                .maxNumberLength(limits.recordSize())
                .build())
        .streamWriteConstraints(
            StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
        .build();
  }

  /**
   * Returns whether each top-level array is one record, as in a file of lines such as {@code [1,
   * 2]}. Returns false if the file is a single array, or if its first non-empty array starts with
   * an object, because the items are then the records.
   */
  private static boolean isLinesOfArrays(PeekableReader.Sample sample, JsonFactory factory) {
    try (JsonParser ahead = factory.createParser(ObjectReadContext.empty(), sample.text())) {
      // An empty array could be a record or a list of records, so the first array that has an item
      // decides.
      for (int earlier = 0; ahead.nextToken() == JsonToken.START_ARRAY; earlier++) {
        JsonToken token = ahead.nextToken();
        if (token == JsonToken.START_OBJECT) {
          return false;
        }
        if (token != JsonToken.END_ARRAY) {
          while (token != null && !ahead.streamReadContext().inRoot()) {
            token = ahead.nextToken();
          }
          return earlier > 0 || ahead.nextToken() != null;
        }
      }
      return false;
    } catch (JacksonException endOfSample) {
      return false;
    }
  }
}
