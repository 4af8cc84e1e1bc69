package dev.firn;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.firn.cli.Main;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
  private static final String[] TOP_TO_BOTTOM =
      packages(
          "cli config inspect sync maintain cursor write read catalog format source job schema");
  private static final JavaClasses FIRN =
      new ClassFileImporter()
          .importUrl(Main.class.getProtectionDomain().getCodeSource().getLocation());

  private static String[] packages(String names) {
    return Stream.of(names.split(" ")).map("dev.firn."::concat).toArray(String[]::new);
  }

  @Test
  void importsPointDown() {
    classes().should().resideInAnyPackage(TOP_TO_BOTTOM).check(FIRN);
    for (int i = 1; i < TOP_TO_BOTTOM.length; i++) {
      noClasses()
          .that()
          .resideInAPackage(TOP_TO_BOTTOM[i])
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(Arrays.copyOf(TOP_TO_BOTTOM, i))
          .check(FIRN);
    }
  }

  @Test
  void mostLogicNeedsNoSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("config catalog format source job schema"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "org.apache.iceberg.spark..", "scala..")
        .check(FIRN);
  }
}
