package dev.firn.sync.infer;

import dev.firn.format.FileReport;
import dev.firn.job.DeliverySettings;
import dev.firn.job.StreamSettings;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.infer.ColumnFindings;
import dev.firn.schema.infer.FileFindings;
import dev.firn.schema.names.Header;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.HoldReason;
import dev.firn.schema.rules.SuggestedSetting;
import dev.firn.source.FileStream;
import dev.firn.source.spi.SourceFile;
import dev.firn.util.FileTally;
import dev.firn.util.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Finds the new columns that are probably old columns under another name, and suggests the {@code
 * rename} that loads both into one. It only advises, and never changes what is loaded.
 */
final class LikelyRenames {
  /** The formats in which each record has its own fields, so that an absent one means little. */
  private static final Set<String> SPARSE_FORMATS = Set.of("json", "xml");

  /** The most pairs of names to compare for one set of headers. More are no renames. */
  private static final long MAX_PAIRS = 10_000;

  /** The files that have the same columns in the same order. */
  private static final class Layout {
    private final List<String> names;
    private final List<SourceFile> files = new ArrayList<>();
    private final Map<String, Type> types = new HashMap<>();
    private final Map<String, Long> values = new HashMap<>();

    /** The new columns whose values are not looked at, because they get no column of the table. */
    private final Set<String> untyped = new HashSet<>();

    private long rows;
    private boolean isSparse;

    Layout(List<String> names) {
      this.names = names;
    }

    /** Returns whether a column that the table lacks has values, in most rows if it is a field. */
    boolean fills(String name) {
      return types.containsKey(name) && (!isSparse || 2 * values.getOrDefault(name, 0L) > rows);
    }
  }

  private final TargetSchema target;
  private final Set<String> namesSeen;
  private final Map<List<String>, Layout> layouts = new LinkedHashMap<>();
  private final Set<FileFindings> counted = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The old name for each new one. Null until it is needed. */
  private @Nullable Map<String, String> found;

  LikelyRenames(TargetSchema target) {
    this.target = target;
    this.namesSeen = target.namesSeen();
  }

  /** Adds a file that has rows. Files are added in the order in which they load. */
  void add(SourceFile file, FileReport.Read read) {
    found = null;
    // Files with the same headers that one task has read share their findings.
    boolean isNew = counted.add(read.findings());
    for (List<ColumnFindings> part : read.findings().parts()) {
      List<ColumnFindings> columns =
          part.stream()
              .filter(
                  column ->
                      !column.fromFolder()
                          && (target.isRead(column.name()) || isLeftOutUnseen(column.name())))
              .toList();
      Layout layout =
          layouts.computeIfAbsent(columns.stream().map(ColumnFindings::name).toList(), Layout::new);
      layout.files.add(file);
      layout.rows += read.rows() / read.findings().parts().size();
      layout.isSparse |= !Collections.disjoint(read.formats(), SPARSE_FORMATS);
      for (ColumnFindings column : columns) {
        if (getsNoColumn(column.name())) {
          layout.untyped.add(column.name());
        } else if (isNew && target.position(column.name()) < 0 && column.valueCount() > 0) {
          layout.types.putIfAbsent(column.name(), column.likelyType(target.rules()));
          layout.values.merge(column.name(), column.valueCount(), Long::sum);
        }
      }
    }
  }

  /**
   * Returns whether a column is new, and is left out only because {@code columns} does not list it.
   */
  private boolean isLeftOutUnseen(String name) {
    ColumnProjection projection = target.projection();
    return !projection.isChosen(name)
        && !projection.dropped().contains(name)
        && !namesSeen.contains(name);
  }

  /** Returns whether a file loads although the table is given no column for this one. */
  private boolean getsNoColumn(String name) {
    return !target.isRead(name)
        || (target.isForbiddenNewColumn(name) && target.rules().errorPolicy().rescues());
  }

  private Map<String, String> found() {
    if (found != null) {
      return found;
    }
    Map<String, String> renames = new LinkedHashMap<>();
    Map<String, Type> earlier = new LinkedHashMap<>();
    target
        .dataColumns()
        .forEach(name -> earlier.put(name, target.column(name).orElseThrow().type()));
    Set<String> seen = new HashSet<>(earlier.keySet());
    List<String> order = new ArrayList<>(earlier.keySet());
    for (Layout layout : layouts.values()) {
      if (!seen.containsAll(layout.names)) {
        pair(layout, order, earlier, seen).forEach(renames::putIfAbsent);
      }
      layout.names.stream().filter(seen::add).forEach(order::add);
      layout.names.stream()
          .filter(layout::fills)
          .forEach(name -> earlier.putIfAbsent(name, layout.types.get(name)));
    }
    found = renames;
    return renames;
  }

  /**
   * Pairs a layout's new columns with the earlier columns that it lacks.
   *
   * @param order the earlier columns, in the table's order
   * @param earlier the types of those that have had values
   */
  private Map<String, String> pair(
      Layout layout, List<String> order, Map<String, Type> earlier, Set<String> seen) {
    Set<String> present = new HashSet<>(layout.names);
    List<String> missing =
        earlier.keySet().stream()
            .filter(name -> !present.contains(name))
            .collect(Collectors.toCollection(ArrayList::new));
    List<String> added =
        layout.names.stream()
            .filter(name -> !seen.contains(name) && mayBeRenamed(name))
            .filter(
                name -> layout.fills(name) || (layout.untyped.contains(name) && !layout.isSparse))
            .toList();
    long shared = layout.names.stream().filter(seen::contains).count();
    Map<String, String> pairs = new LinkedHashMap<>();
    if (shared == 0 || (long) missing.size() * added.size() > MAX_PAIRS) {
      return pairs;
    }
    Map<String, String> inPlace = layout.isSparse ? Map.of() : inSamePlace(layout.names, order);
    for (String name : added) {
      List<String> similar =
          missing.stream()
              .filter(
                  old ->
                      SimilarNames.areSimilar(name, old)
                          && mayBeOne(layout, name, old, earlier, true))
              .toList();
      Optional.ofNullable(inPlace.get(name))
          .filter(similar::contains)
          .or(() -> Words.nearest(name, similar))
          .ifPresent(
              old -> {
                pairs.put(name, old);
                missing.remove(old);
              });
    }
    // Places say little in a file most of whose columns are new.
    if (added.size() - pairs.size() <= shared + pairs.size()) {
      for (String name : added) {
        String old = inPlace.get(name);
        if (old != null && missing.contains(old) && mayBeOne(layout, name, old, earlier, false)) {
          pairs.putIfAbsent(name, old);
        }
      }
    }
    return pairs;
  }

  /** Returns false for a column whose name the job or firn has chosen. */
  private boolean mayBeRenamed(String name) {
    return !Header.isDefaultName(name)
        && target.projection().renames().keySet().stream()
            .map(target.projection()::renamed)
            .noneMatch(name::equals);
  }

  /** Returns the old name for each new one between the same neighbours, if as many left as came. */
  private static Map<String, String> inSamePlace(List<String> names, List<String> order) {
    Map<String, List<String>> left = gaps(order, new HashSet<>(names));
    Map<String, String> pairs = new HashMap<>();
    gaps(names, new HashSet<>(order))
        .forEach(
            (neighbour, came) -> {
              List<String> gone = left.getOrDefault(neighbour, List.of());
              for (int i = 0; gone.size() == came.size() && i < came.size(); i++) {
                pairs.put(came.get(i), gone.get(i));
              }
            });
    return pairs;
  }

  /** Returns the runs of names that are not shared, each by the shared name before it. */
  private static Map<String, List<String>> gaps(List<String> names, Set<String> shared) {
    Map<String, List<String>> gaps = new HashMap<>();
    String neighbour = "";
    for (String name : names) {
      if (shared.contains(name)) {
        neighbour = name;
      } else {
        gaps.computeIfAbsent(neighbour, unused -> new ArrayList<>()).add(name);
      }
    }
    return gaps;
  }

  private boolean mayBeOne(
      Layout layout, String name, String old, Map<String, Type> earlier, boolean isSimilar) {
    Type.TypeID before = family(Optional.ofNullable(earlier.get(old)).orElseThrow());
    Type now = layout.types.get(name);
    // A string column holds anything, which is no evidence by itself.
    return (now == null
            ? isSimilar
            : before == family(now) || (isSimilar && before == Type.TypeID.STRING))
        && !SimilarNames.differOnlyInNumbers(name, old)
        && layouts.keySet().stream()
            .noneMatch(names -> names.contains(name) && names.contains(old));
  }

  private static Type.TypeID family(Type type) {
    return switch (type.typeId()) {
      case INTEGER, LONG, FLOAT, DOUBLE, DECIMAL -> Type.TypeID.DECIMAL;
      case DATE, TIMESTAMP -> Type.TypeID.TIMESTAMP;
      default -> type.typeId();
    };
  }

  /** Returns a hold for a new column with the rename added, if that column seems to be renamed. */
  HoldReason explain(HoldReason reason, FileFindings file) {
    List<String> forbidden =
        file.columns()
            .filter(column -> column.mismatch() != null)
            .map(ColumnFindings::name)
            .filter(target::isForbiddenNewColumn)
            .distinct()
            .toList();
    List<String> renamed = forbidden.stream().filter(name -> found().containsKey(name)).toList();
    if (renamed.isEmpty()) {
      return reason;
    }
    SuggestedSetting setting = setting(renamed);
    boolean isEnough = renamed.size() == forbidden.size();
    return new HoldReason(
        reason.line(),
        reason.column(),
        "%s The %s, which the file lacks. If so, set %s%s."
            .formatted(
                reason.reason(),
                describe(renamed),
                setting.yaml(),
                isEnough ? "" : ", and deal with its other new columns too"),
        isEnough
            ? Stream.concat(Stream.of(setting), reason.settings().stream()).toList()
            : reason.settings());
  }

  /**
   * Returns the note on the files that load, if there is anything to say.
   *
   * @param loadingSince a time between the earlier loads and this one, or empty if nothing is
   *     loaded
   */
  Optional<String> note(FileStream stream, Set<SourceFile> held, Optional<Instant> loadingSince) {
    List<Layout> loading =
        layouts.values().stream()
            .filter(
                layout ->
                    layout.names.stream().anyMatch(found()::containsKey)
                        && !held.containsAll(layout.files))
            .toList();
    List<String> renamed =
        loading.stream()
            .flatMap(layout -> layout.names.stream())
            .filter(name -> found().containsKey(name))
            .filter(name -> getsNoColumn(name) || !target.isForbiddenNewColumn(name))
            .distinct()
            .toList();
    if (renamed.isEmpty()) {
      return Optional.empty();
    }
    FileTally files =
        FileTally.of(
            loading.stream()
                .flatMap(layout -> layout.files.stream())
                .filter(file -> !held.contains(file))
                .map(SourceFile::url)
                .distinct());
    return Optional.of(
        "%s, which is missing from %s. To keep the values in one column, put this in the job: streams: {%s: {%s}}%s"
            .formatted(
                describe(renamed),
                files.names(),
                SuggestedSetting.key(stream.name()),
                setting(renamed).yaml(),
                loadingSince
                    .map(since -> " " + howToLoadAgain(stream, since, renamed))
                    .orElse("")));
  }

  private String howToLoadAgain(FileStream stream, Instant since, List<String> renamed) {
    StreamSettings settings = stream.settings();
    String name = Words.shellWord(stream.name());
    String how;
    if (settings.fullRefresh()) {
      how = "sync again";
    } else if (settings.keepsEveryVersion()
        && (settings.delivery() == null
            || settings.delivery().replaces() == DeliverySettings.Replaces.NOTHING)) {
      how =
          "run unload --stream %s --since %s --load-again, and sync"
              .formatted(name, since.truncatedTo(ChronoUnit.MILLIS));
    } else {
      how =
          "run sync --stream %s --reload REGEX, with an expression that matches the files that have the new name"
              .formatted(name);
    }
    List<String> added = renamed.stream().filter(column -> !getsNoColumn(column)).toList();
    return "Then, if those rows are already loaded, "
        + how
        + (added.isEmpty()
            ? ""
            : ". That leaves %s empty, for you to drop".formatted(String.join(" and ", added)));
  }

  private String describe(List<String> renamed) {
    return renamed.stream()
        .map(name -> "column %s may be a new name for %s".formatted(name, found().get(name)))
        .collect(Collectors.joining(", and "));
  }

  /** Returns the whole setting, since a second {@code rename} would replace the job's own. */
  private SuggestedSetting setting(List<String> newNames) {
    Map<String, String> all = new TreeMap<>(target.projection().renames());
    for (String name : newNames) {
      String old = name;
      // A column may have been renamed twice, and renames do not follow each other.
      while (found().containsKey(old)) {
        old = found().get(old);
      }
      all.put(name, target.projection().nameAsWritten(old));
    }
    return SuggestedSetting.quoting(List.of("rename"), all);
  }
}
