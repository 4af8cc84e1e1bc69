package dev.firn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.firn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's first commands, in a copy of the source that has never been built. */
class LauncherIT {
  @TempDir Path temp;

  @Test
  void buildsOnFirstUseAndAfterAChange() throws IOException {
    Path checkout = Files.createDirectory(temp.resolve("a checkout"));
    Programs.run(
            new ProcessBuilder(
                "cp",
                "-R",
                "firn",
                "mvnw",
                ".mvn",
                "pom.xml",
                "LICENSE",
                "src",
                "conf",
                "examples",
                checkout.toString()))
        .expect(0);
    // The README has its reader add this day to the examples.
    FileUtils.deleteDirectory(checkout.resolve("examples/shop/orders/2026-03-03").toFile());
    Files.createSymbolicLink(temp.resolve("firn"), checkout.resolve("firn"));

    Programs.Output first = firn("sync", "a checkout/conf/demo.yaml", "--json");
    assertThat(first.out()).startsWith("{").hasLineCount(1);
    assertThat(first.err()).contains("Building").doesNotContain("WARN", "INFO");
    assertThat(first.stream("orders")).containsEntry("rows", 40);

    Programs.Output query =
        firn(
            "query",
            "a checkout/conf/demo.yaml",
            "select name, city from customers where city = 'Malmö'");
    assertThat(query.out()).contains("| Jonas Lindqvist | Malmö |");
    assertThat(query.err()).isEmpty();

    Files.writeString(checkout.resolve("src/main/resources/dev/firn/job/version.txt"), "changed");
    assertThat(firn("--version").out()).isEqualTo("firn changed\n");
  }

  private Programs.Output firn(String... arguments) {
    ProcessBuilder command = new ProcessBuilder("./firn").directory(temp.toFile());
    command.command().addAll(List.of(arguments));
    command.environment().put("LC_ALL", "C");
    return Programs.run(command).expect(0);
  }
}
