package dev.firn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.cli.process.Console;
import dev.firn.cli.process.ProcessContext;
import dev.firn.olake.command.OlakeCommand;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParseResult;

/** Checks the rendered {@code --help} of the top level and of every command, OLake's included. */
class HelpTest {
  /** A word in single quotes, a word in double quotes, or a bare word. */
  private static final Pattern SHELL_WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");

  static Stream<Named<CommandLine>> commands() {
    return Stream.of(
            Stream.of(parser(false)),
            parser(false).getSubcommands().values().stream(),
            parser(true).getSubcommands().values().stream())
        .flatMap(commands -> commands)
        .map(command -> Named.of(classOf(command).getSimpleName(), command));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void hasExamplesThatParseAndSelectTheCommand(CommandLine command) {
    List<List<String>> examples = examples(command);

    assertThat(examples).isNotEmpty();
    for (List<String> arguments : examples) {
      ParseResult parsed =
          parser(OlakeCommand.recognises(arguments)).parseArgs(arguments.toArray(String[]::new));
      assertThat(parsed.hasSubcommand()).isTrue();
      // A command without examples of its own would inherit those of the top level.
      if (command.getParent() != null) {
        assertThat(parsed.subcommand().commandSpec().userObject()).isInstanceOf(classOf(command));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void fitsInEightyColumnsWithoutWrappingAnExample(CommandLine command) {
    List<String> lines = command.getUsageMessage(Ansi.OFF).lines().toList();

    assertThat(lines).allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
    assertThat(lines)
        .containsSequence(
            Stream.of(command.getCommandSpec().usageMessage().footer())
                .map(String::format)
                .toList());
  }

  /** Returns the arguments of each example in a command's help, as a shell would pass them. */
  private static List<List<String>> examples(CommandLine command) {
    return command
        .getUsageMessage(Ansi.OFF)
        .lines()
        .dropWhile(line -> !line.equals("Examples:"))
        .reduce("", (text, line) -> text + line + "\n")
        .replace("\\\n", "")
        .lines()
        .filter(line -> line.startsWith("  firn "))
        .map(HelpTest::arguments)
        .toList();
  }

  private static List<String> arguments(String example) {
    return SHELL_WORD
        .matcher(example)
        .results()
        .map(word -> word.group())
        .skip(1)
        .takeWhile(word -> !word.equals(">"))
        .map(word -> word.replaceAll("^(['\"])(.*)\\1$", "$2"))
        .toList();
  }

  private static Class<?> classOf(CommandLine command) {
    return command.getCommandSpec().userObject().getClass();
  }

  private static CommandLine parser(boolean olake) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    return Main.commandLine(
        olake,
        new ProcessContext(
            new Console(nowhere, nowhere, false),
            Path.of(""),
            Map.of(),
            () -> {
              throw new AssertionError("Parsing a command line must not start Spark");
            },
            action -> () -> {}));
  }
}
