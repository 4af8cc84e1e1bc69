package dev.firn.config;

import dev.firn.config.text.ValueParsers;
import dev.firn.config.text.VariableSubstitution;
import dev.firn.config.text.Yaml;
import dev.firn.config.text.YamlNode;
import dev.firn.diagnostics.Failure;
import dev.firn.diagnostics.Secret;
import dev.firn.schema.rules.HoldReason;
import dev.firn.util.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One YAML mapping of the job file, such as {@code source} or {@code defaults.csv}, with typed
 * access to its keys. Variable references are replaced when a value is read. An error about a key
 * says where that key was written.
 */
final class Section {
  private final String path;
  private final YamlNode.Mapping mapping;
  private final VariableSubstitution substitution;

  Section(String path, YamlNode.Mapping mapping, VariableSubstitution substitution) {
    this.path = path;
    this.mapping = mapping;
    this.substitution = substitution;
  }

  /**
   * Throws a user error if this section has a key that is not in {@code known}, a list of keys
   * separated by spaces. Returns this section.
   */
  Section allowing(String known) {
    List<String> keys = List.of(StringUtils.split(known));
    for (String key : keys()) {
      if (!keys.contains(key) && isValuelessKeyAfterComma(key) && !startsWithKey(key, keys)) {
        // Inside { }, a comma ends an unquoted value, so the rest of a secret that contains a comma
        // is parsed as a key with no value. The message therefore must not show the key.
        throw Failure.userError(
            "%s: %s has an unknown key with no value. If the value before it contains a comma, put that whole value in quotes. The keys here are %s."
                .formatted(
                    place(key).origin(),
                    path.isEmpty() ? "the job" : path,
                    String.join(", ", keys)));
      }
      if (StringUtils.containsAny(key, ":=") || (key.contains(" ") && startsWithKey(key, keys))) {
        // The value was parsed as part of the key and may be a secret, so show only the first word.
        throw Failure.userError(
            "%s: %s needs a colon and a space before its value."
                .formatted(place(key).origin(), name(firstWord(key))));
      }
      if (!keys.contains(key)) {
        String nearest = Words.nearest(key, keys).orElseThrow();
        throw problem(
            key,
            "is not a known key. Did you mean %s? The keys here are %s."
                .formatted(nearest, String.join(", ", keys)));
      }
    }
    return this;
  }

  /** Returns whether a key has no value and follows another key on the same line. */
  private boolean isValuelessKeyAfterComma(String key) {
    return node(key).isEmpty()
        && keys().stream()
            .takeWhile(other -> !other.equals(key))
            .anyMatch(other -> place(other).equals(place(key)));
  }

  private static boolean startsWithKey(String text, List<String> keys) {
    return keys.contains(firstWord(text));
  }

  private static String firstWord(String text) {
    return text.split("[:= ]", 2)[0];
  }

  Set<String> keys() {
    return mapping.entries().keySet();
  }

  /**
   * Returns whether a key has a value. Only a variable reference with an empty default, such as
   * <code>${NAME:-}</code>, is resolved to find out. Any other reference counts as a value, so that
   * checking for a secret does not require the secret to be available.
   */
  boolean has(String key) {
    if (node(key).orElse(null) instanceof YamlNode.Scalar scalar && mayBeEmpty(scalar)) {
      return text(key).isPresent();
    }
    return node(key).isPresent();
  }

  /** Returns whether a key's value is written as the empty string. */
  boolean isEmptyText(String key) {
    return node(key).orElse(null) instanceof YamlNode.Scalar scalar && scalar.text().isEmpty();
  }

  private static boolean mayBeEmpty(YamlNode.Scalar scalar) {
    return scalar.text().isEmpty() || scalar.text().endsWith(":-}");
  }

  /**
   * Returns this section merged with {@code defaults} at every depth. Where both set a key, this
   * section's value wins.
   */
  Section withDefaults(Section defaults) {
    return new Section(path, defaults.mapping.overriddenBy(mapping), substitution);
  }

  /** Returns the mapping under a key, or an empty section if the key is not set. */
  Section section(String key) {
    YamlNode node = collection(key).orElse(new YamlNode.Mapping(mapping.place(), Map.of()));
    if (!(node instanceof YamlNode.Mapping inner)) {
      throw problem(
          key, "must hold keys with values, each on a line of its own or as {key: value}.");
    }
    return new Section(name(key), inner, substitution);
  }

  boolean isSection(String key) {
    return collection(key).filter(YamlNode.Mapping.class::isInstance).isPresent();
  }

  /**
   * Returns a key's list of values, which is empty if the key is not set. A single value counts as
   * a list of one.
   */
  List<String> list(String key) {
    List<YamlNode> items =
        collection(key)
            .map(node -> node instanceof YamlNode.Items list ? list.items() : List.of(node))
            .orElse(List.of());
    return items.stream().map(item -> substitute(key, item)).toList();
  }

  /**
   * Returns a key's value with its variable references replaced, or empty if the key is not set. An
   * empty string, such as the result of {@code ${NAME:-}}, counts as not set.
   */
  Optional<String> text(String key) {
    return node(key).map(node -> substitute(key, node)).filter(text -> !text.isEmpty());
  }

  /**
   * Parses a key's value, or returns empty if the key is not set. Throws a user error if the value
   * is invalid.
   *
   * @param parser converts the text, and returns null or throws if the text is invalid
   * @param expected describes a valid value, in words that follow "must be" in the error message
   */
  <T> Optional<T> value(String key, Function<String, @Nullable T> parser, String expected) {
    return text(key)
        .map(
            text ->
                ValueParsers.<T>parse(text, parser)
                    .orElseThrow(
                        () ->
                            problem(
                                key,
                                "must be %s, not %s."
                                    .formatted(
                                        expected,
                                        HoldReason.quote(
                                            Secret.redact(ValueParsers.withoutPassword(text)))))));
  }

  /** Returns the enum constant that the key's value names, ignoring case, or empty if unset. */
  <E extends Enum<E>> Optional<E> choice(String key, Class<E> type, String expected) {
    return value(key, text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)), expected);
  }

  Optional<Boolean> flag(String key) {
    return value(key, ValueParsers::flag, "true or false");
  }

  Optional<Integer> count(String key, int minimum) {
    return value(
        key, text -> ValueParsers.count(text, minimum), "a whole number of at least " + minimum);
  }

  Optional<Path> path(String key) {
    return value(
        key, text -> ValueParsers.path(text, place(key).folder()), "a folder on this machine");
  }

  /**
   * Returns a key's value as a secret, or empty if the key is not set. The value is not resolved
   * until the secret is used, and is resolved again on each use, so that a secret in a file can be
   * replaced while firn runs.
   */
  Optional<Secret> secret(String key) {
    if (node(key).orElse(null) instanceof YamlNode.Scalar scalar && !mayBeEmpty(scalar)) {
      return Optional.of(
          new Secret(
              () -> text(key).map(String::strip).orElseThrow(() -> problem(key, "is empty."))));
    }
    return text(key).map(Secret::of);
  }

  /** Returns the current content of the file whose path or URL is the key's value. */
  String readFileNamedBy(String key) {
    return readFile(key, text(key).orElse(""));
  }

  /**
   * Returns the content of a file that a key's setting needs. A relative path is resolved from the
   * place where the key was written, and an error names the key.
   */
  String readFile(String key, String file) {
    return VariableSubstitution.content(file, place(key), complaint -> problem(key, complaint));
  }

  /**
   * Throws a user error about a key if {@code objection}, the reason why its value is not allowed,
   * is present.
   */
  void refuseIf(String key, Optional<String> objection) {
    if (objection.isPresent()) {
      throw problem(key, objection.get());
    }
  }

  Failure missing(String key, String hint) {
    return problem(key, "is missing. " + hint);
  }

  /**
   * Returns a user error that consists of the key's place, the key's path and {@code complaint}.
   */
  Failure problem(String key, String complaint) {
    return Failure.userError("%s: %s %s".formatted(place(key).origin(), name(key), complaint));
  }

  private Optional<YamlNode> node(String key) {
    return Optional.ofNullable(mapping.entries().get(key))
        .filter(node -> !(node instanceof YamlNode.Scalar scalar && scalar.unset()));
  }

  /**
   * Returns the value of a key that may hold a list or a mapping. A value from {@code --set} or an
   * option that starts with a bracket is parsed as a list only here, because for other keys such
   * text is a plain value, like the regular expression {@code [a-z]+}.
   */
  private Optional<YamlNode> collection(String key) {
    return node(key)
        .map(
            node ->
                node instanceof YamlNode.Scalar scalar
                        && List.of(JobFlags.SET_FLAG, ReadOptions.ORIGIN)
                            .contains(scalar.place().origin())
                        && scalar.text().startsWith("[")
                    ? Yaml.parse(scalar.text(), line -> scalar.place())
                    : node);
  }

  private String substitute(String key, YamlNode node) {
    if (!(node instanceof YamlNode.Scalar scalar)) {
      throw problem(key, "must be a single value. If it starts with [ or {, put it in quotes.");
    }
    return substitution.apply(scalar.text(), node.place(), complaint -> problem(key, complaint));
  }

  /** Returns where a key was written, or where this section starts if the key is absent. */
  YamlNode.Place place(String key) {
    return mapping.entries().getOrDefault(key, mapping).place();
  }

  private String name(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }
}
