package dev.firn.config;

import dev.firn.job.Failure;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Parses YAML, and so JSON, into nodes that know their line. */
final class Yaml {
  // Not YAML's NULL and Null, which people write under null_values and mean as text.
  private static final Set<String> NULLS = Set.of("", "~", "null");
  private static final int MAX_DEPTH = 20;
  private static final int MAX_ALIASES = 10_000;

  private final IntFunction<Node.Place> placeOfLine;

  private Yaml(IntFunction<Node.Place> placeOfLine) {
    this.placeOfLine = placeOfLine;
  }

  static Node parse(String text, IntFunction<Node.Place> placeOfLine) {
    Yaml yaml = new Yaml(placeOfLine);
    try {
      return new Compose(LoadSettings.builder().setMaxAliasesForCollections(MAX_ALIASES).build())
          .composeString(text)
          .map(root -> yaml.convert(root, placeOfLine.apply(1), 0))
          .orElse(new Node.Mapping(placeOfLine.apply(1), Map.of()));
    } catch (MarkedYamlEngineException e) {
      // The full message quotes the line, which may hold a secret.
      throw invalid(
          yaml.place(e.getProblemMark()),
          e.getProblem()
              + ". Check the indentation, and put quotes around a value that has : # { or [ in it");
    } catch (YamlEngineException e) {
      throw invalid(placeOfLine.apply(1), String.valueOf(e.getMessage()));
    }
  }

  private Node convert(org.snakeyaml.engine.v2.nodes.Node node, Node.Place place, int depth) {
    if (depth > MAX_DEPTH) {
      throw invalid(place, "it is nested too deeply, or an alias refers to itself");
    }
    if (node instanceof ScalarNode scalar) {
      return new Node.Scalar(
          place, scalar.getValue(), scalar.isPlain() && NULLS.contains(scalar.getValue()));
    }
    if (node instanceof SequenceNode sequence) {
      return new Node.Items(
          place,
          sequence.getValue().stream()
              .map(item -> convert(item, place(item.getStartMark()), depth + 1))
              .toList());
    }
    Node.Mapping inherited = new Node.Mapping(place, Map.of());
    Map<String, Node> entries = new LinkedHashMap<>();
    for (NodeTuple entry : ((MappingNode) node).getValue()) {
      Node.Place keyPlace = place(entry.getKeyNode().getStartMark());
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw invalid(keyPlace, "a key must be plain text");
      }
      Node value = convert(entry.getValueNode(), keyPlace, depth + 1);
      if (key.getValue().equals("<<") && value instanceof Node.Mapping merged) {
        inherited = inherited.under(merged);
      } else if (entries.put(key.getValue(), value) != null) {
        throw invalid(keyPlace, "the key " + key.getValue() + " appears twice. Remove one");
      }
    }
    return inherited.under(new Node.Mapping(place, entries));
  }

  private Node.Place place(Optional<Mark> mark) {
    return placeOfLine.apply(mark.map(Mark::getLine).orElse(0) + 1);
  }

  private static Failure invalid(Node.Place place, String problem) {
    return Failure.needsPerson(
        "%s: this is not valid YAML: %s.".formatted(place.origin(), problem));
  }
}
