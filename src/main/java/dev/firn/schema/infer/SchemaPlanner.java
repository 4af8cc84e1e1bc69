package dev.firn.schema.infer;

import dev.firn.schema.ColumnChange;
import dev.firn.schema.HeaderMapping;
import dev.firn.schema.ObservedConventions;
import dev.firn.schema.TargetSchema;
import dev.firn.schema.names.ColumnNames;
import dev.firn.schema.names.Header;
import dev.firn.schema.profile.ColumnProfile;
import dev.firn.schema.profile.Outliers;
import dev.firn.schema.profile.TypeNotes;
import dev.firn.schema.rules.ColumnProjection;
import dev.firn.schema.rules.Convention;
import dev.firn.schema.rules.ErrorPolicy;
import dev.firn.schema.value.TypeMerging;
import dev.firn.schema.value.TypeNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Works out which columns must be added to a table, and which need an Iceberg type promotion such
 * as int to long, in order to load a set of files. Changes that need a rewrite of the table are
 * planned by {@link WideningPlan}.
 *
 * <p>First call {@link #learnHeaders} for every file, and then {@link #add} for every file. Tasks
 * name the columns of their files independently of each other, so a batch's headers get their final
 * names only here. Methods that take a list of {@link ColumnFindings} are called once for each of a
 * file's {@link FileFindings#parts}; only an archive has more than one part.
 */
public final class SchemaPlanner {
  /**
   * Matches a header that can go into a column's comment. Glue refuses a comment that has a line
   * break or more than 255 characters.
   */
  private static final Pattern FIT_FOR_COMMENT = Pattern.compile("\\P{Cc}{1,230}");

  private final TargetSchema target;

  /** The data columns of the table and of the files that have been added. */
  private final Set<String> known;

  private final Map<String, ColumnProfile> profiles = new LinkedHashMap<>();
  private final Map<String, Header> headers = new HashMap<>();
  private final Set<String> driftNotes = new LinkedHashSet<>();

  /** The data columns of the table and of the files whose headers have been learnt. */
  private final Set<String> named;

  private HeaderMapping headerMapping;

  public SchemaPlanner(TargetSchema target) {
    this.target = target;
    this.headerMapping = target.headerMapping();
    this.known = new LinkedHashSet<>(target.dataColumns());
    this.named = new HashSet<>(known);
  }

  public TargetSchema target() {
    return target;
  }

  /** Returns the target's header mapping, extended by the headers that have been learnt. */
  public HeaderMapping headerMapping() {
    return headerMapping;
  }

  /**
   * Returns the date orders and decimal marks (conventions) that earlier files and the added files
   * have shown.
   */
  public ObservedConventions conventions() {
    Map<String, Set<Convention>> proved = new HashMap<>();
    profiles.forEach(
        (name, profile) -> {
          if (!profile.proved().isEmpty()) {
            proved.put(name, profile.proved());
          }
        });
    return target.conventions().mergedWith(new ObservedConventions(proved));
  }

  /**
   * Returns a function from a column's name to the conventions that will resolve its ambiguous
   * values once the table has changed.
   */
  private Function<String, Set<Convention>> conventionsByColumn() {
    ObservedConventions conventions = conventions();
    Convention common = conventions.commonDecimalMark(this::holdsNumbers);
    return name -> conventions.of(name, common);
  }

  private boolean holdsNumbers(String name) {
    return target
        .column(name)
        .map(NestedField::type)
        .or(() -> Optional.ofNullable(target.rules().types().get(name)))
        .or(
            () ->
                Optional.ofNullable(profiles.get(name)).map(values -> values.type(target.rules())))
        .filter(TypeMerging::isNumber)
        .isPresent();
  }

  /** Assigns column names to a file's headers, and adds them to the header mapping. */
  public void learnHeaders(List<ColumnFindings> file) {
    List<String> mapped = mappedNames(file);
    Map<Header, String> learnt = new LinkedHashMap<>();
    for (int i = 0; i < file.size(); i++) {
      learnt.put(file.get(i).header(), mapped.get(i));
    }
    headerMapping = headerMapping.mergedWith(learnt);
    named.addAll(onlyRead(names(file)));
  }

  /**
   * Returns whether the file's new columns would give the table more than {@code columns} data
   * columns.
   */
  public boolean wouldExceed(int columns, FileFindings file) {
    long added =
        file.parts().stream()
            .flatMap(part -> onlyRead(names(part)).stream())
            .distinct()
            .filter(name -> !named.contains(name))
            .count();
    return added > 0 && named.size() + added > columns;
  }

  /**
   * Returns whether the column names that a task used when it read the file match the final names
   * of the file's headers. If not, the file must be read again.
   */
  public boolean usesCurrentNames(List<ColumnFindings> file) {
    return names(file).equals(file.stream().map(ColumnFindings::name).toList());
  }

  /**
   * Returns whether the table exists, and a file has values but shares no column with the table or
   * with the files added so far. Such a file is probably in the wrong folder.
   */
  public boolean sharesNoColumn(List<ColumnFindings> file) {
    List<ColumnFindings> own = file.stream().filter(column -> !column.fromFolder()).toList();
    // A column that the job leaves out has an empty profile even if it has values.
    return !target.dataColumns().isEmpty()
        && target.projection().jsonColumn() == null
        && own.stream()
            .anyMatch(
                column ->
                    !column.profile().isEmpty()
                        || target.isForbiddenNewColumn(column.name())
                        || !target.isRead(column.name()))
        && Collections.disjoint(names(own), known);
  }

  /** Adds a file's column profiles to the plan. The URL is quoted in notes. */
  public void add(List<ColumnFindings> file, String url) {
    List<String> names = names(file);
    noteDrift(onlyRead(names), url);
    known.addAll(onlyRead(names));
    List<String> mapped = mappedNames(file);
    for (int i = 0; i < file.size(); i++) {
      if (target.isRead(names.get(i))) {
        profiles
            .computeIfAbsent(names.get(i), unused -> new ColumnProfile())
            .addAll(file.get(i).profile());
      }
      if (names.get(i).equals(mapped.get(i))) {
        headers.putIfAbsent(names.get(i), file.get(i).header());
      }
    }
  }

  /**
   * Returns the changes that the added files need, including changes to columns that expressions
   * use but the table does not store. The files' columns come first, in their order, followed by
   * the columns that only {@code types} names.
   */
  public List<ColumnChange> changes() {
    Set<String> names = new LinkedHashSet<>(profiles.keySet());
    names.addAll(onlyRead(target.rules().types().keySet()));
    List<ColumnChange> changes = new ArrayList<>();
    Function<String, Set<Convention>> conventionsOf = conventionsByColumn();
    for (String name : names) {
      ColumnProfile profile = profiles.getOrDefault(name, new ColumnProfile());
      Optional<NestedField> existing = target.column(name);
      (existing.isPresent()
              ? promotion(name, existing.get(), profile)
              : addition(name, profile, conventionsOf))
          .ifPresent(changes::add);
    }
    return changes;
  }

  /** Returns the type that each new string column would have without its few stray values. */
  public Map<String, Type> typesWithoutOutliers() {
    Function<String, Set<Convention>> conventionsOf = conventionsByColumn();
    Map<String, Type> types = new HashMap<>();
    profiles.forEach(
        (name, profile) -> {
          if (target.column(name).isEmpty()
              && !target.rules().types().containsKey(name)
              && inferred(name, profile, conventionsOf).typeId() == Type.TypeID.STRING) {
            Outliers.typeWithout(profile, target.rules(), conventionsOf.apply(name))
                .ifPresent(type -> types.put(name, type));
          }
        });
    return types;
  }

  /**
   * Returns an error message if a type under {@code types} conflicts with the table, meaning that
   * the existing column has another type and cannot be promoted to the given type. Returns empty if
   * there is no conflict.
   */
  public Optional<String> typesConflict() {
    for (Map.Entry<String, Type> given : target.rules().types().entrySet()) {
      Type actual =
          target
              .column(given.getKey())
              .filter(column -> target.isRead(given.getKey()))
              .map(NestedField::type)
              .orElse(given.getValue());
      if (!WideningRules.isPromotion(actual, given.getValue())) {
        return Optional.of(
            "The types setting makes %s a %s, but the table has it as %s. Make types agree with the table, or change the column with firn retype --column %s --to '%s'."
                .formatted(
                    given.getKey(),
                    TypeNames.of(given.getValue()),
                    TypeNames.of(actual),
                    given.getKey(),
                    TypeNames.of(given.getValue())));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the notes for the user about the added files' columns, such as why a new column is a
   * string.
   */
  public List<String> notes() {
    List<String> notes = new ArrayList<>(driftNotes);
    List<String> withoutValues = new ArrayList<>();
    TypeNotes typeNotes = new TypeNotes(target.rules());
    Function<String, Set<Convention>> conventionsOf = conventionsByColumn();
    profiles.forEach(
        (name, profile) -> {
          if (target.rules().types().containsKey(name)) {
            return;
          }
          if (target.column(name).isPresent()) {
            notes.addAll(typeNotes.ofExisting(name, profile));
            return;
          }
          if (profile.isEmpty()
              && !target.isForbiddenNewColumn(name)
              && !Header.isDefaultName(name)) {
            withoutValues.add(name);
          }
          notes.addAll(
              typeNotes.ofNew(
                  name,
                  profile,
                  inferred(name, profile, conventionsOf),
                  conventionsOf.apply(name)));
        });
    if (!withoutValues.isEmpty()) {
      notes.add(
          "these columns have no values yet, and will be created when they do: "
              + String.join(", ", withoutValues));
    }
    notes.addAll(settingsWithoutColumn());
    return notes;
  }

  /**
   * Returns a note for each column that {@code types}, {@code columns}, {@code drop_columns} or
   * {@code rename} names but that no file has had. Without the note, a typing error in {@code
   * drop_columns} would silently load the column that was meant to be dropped.
   */
  public List<String> settingsWithoutColumn() {
    ColumnProjection projection = target.projection();
    Set<String> present = new HashSet<>(target.withHeaderMapping(headerMapping).namesSeen());
    present.addAll(projection.computed().keySet());
    List<String> notes = new ArrayList<>();
    BiConsumer<String, Stream<String>> note =
        (setting, absent) ->
            absent.forEach(
                name ->
                    notes.add(
                        "%s names the column %s, which no file has had".formatted(setting, name)));
    note.accept(
        "types",
        onlyRead(target.rules().types().keySet()).stream().filter(name -> !known.contains(name)));
    note.accept("columns", projection.only().stream().filter(name -> !present.contains(name)));
    note.accept(
        "drop_columns", projection.dropped().stream().filter(name -> !present.contains(name)));
    note.accept(
        "rename",
        projection.renames().keySet().stream().filter(name -> !headerMapping.mapsTo(name)));
    return notes;
  }

  private Optional<ColumnChange> addition(
      String name, ColumnProfile profile, Function<String, Set<Convention>> conventionsOf) {
    Type given = target.rules().types().get(name);
    if (given == null && profile.isEmpty()) {
      return Optional.empty();
    }
    Header header = headers.get(name);
    boolean renamed =
        header != null
            && header.occurrence() == 1
            && !ColumnNames.clean(header.text()).equals(name);
    String doc =
        header != null && renamed && FIT_FOR_COMMENT.matcher(header.text()).matches()
            ? ColumnChange.HEADER_DOC + header.text()
            : null;
    return Optional.of(
        new ColumnChange.Add(
            target.projection().nameAsWritten(name),
            given != null ? given : inferred(name, profile, conventionsOf),
            doc));
  }

  /**
   * Returns the inferred type of a new column. In an upsert's {@code order_by} column, a few values
   * that are not numbers or dates do not make the type string, because 9 would then sort after 10.
   * The files that have those values are held instead.
   */
  private Type inferred(
      String name, ColumnProfile profile, Function<String, Set<Convention>> conventionsOf) {
    Set<Convention> columnConventions = conventionsOf.apply(name);
    Type type = profile.type(target.rules(), columnConventions);
    return type.typeId() == Type.TypeID.STRING && target.isInOrderBy(name)
        ? Outliers.typeWithout(profile, target.rules(), columnConventions).orElse(type)
        : type;
  }

  private Optional<ColumnChange> promotion(String name, NestedField column, ColumnProfile profile) {
    Type given = target.rules().types().get(name);
    Type promoted = column.type();
    if (given != null) {
      promoted = TypeMerging.promote(promoted, given);
    } else if (target.rules().errorPolicy().onSchemaChange() != ErrorPolicy.OnSchemaChange.HOLD) {
      promoted = profile.promote(promoted, target.rules());
    }
    return TypeNames.same(promoted, column.type())
        ? Optional.empty()
        : Optional.of(new ColumnChange.Widen(column.name(), column.type(), promoted));
  }

  /** Adds a note if a file's columns suggest that it is in the wrong folder. */
  private void noteDrift(List<String> names, String url) {
    Set<String> present = new HashSet<>(names);
    List<String> appeared = names.stream().filter(name -> !known.contains(name)).toList();
    List<String> missing = known.stream().filter(name -> !present.contains(name)).toList();
    int shared = names.size() - appeared.size();
    if (appeared.size() > 2 * shared && missing.size() > 2 * shared) {
      driftNotes.add(
          "%s has little in common with the stream's other files; does it belong in another folder?"
              .formatted(url));
    }
  }

  /** Returns only the names of the columns that the table stores or that an expression uses. */
  private List<String> onlyRead(Collection<String> names) {
    return names.stream().filter(target::isRead).toList();
  }

  /** Returns the final column name of each of a file's headers. */
  private List<String> names(List<ColumnFindings> file) {
    List<String> mapped = mappedNames(file);
    return IntStream.range(0, file.size())
        .mapToObj(i -> target.nameFor(file.get(i).header(), mapped.get(i)))
        .toList();
  }

  /**
   * Returns the header mapping's name for each of a file's headers, before {@code rename} is
   * applied.
   */
  private List<String> mappedNames(List<ColumnFindings> file) {

    return headerMapping.namer().name(file.stream().map(ColumnFindings::header).toList());
  }
}
