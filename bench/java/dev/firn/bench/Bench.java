package dev.firn.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;

/** What bench/run starts. It ends with 1 if a target is missed. */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Map<String, Consumer<Scores>> all = new LinkedHashMap<>();
    all.put("latency", WatchBench::latency);
    all.put("faults", WatchBench::faults);
    all.put("endurance", WatchBench::endurance);
    List<String> chosen = arguments.length == 0 ? List.copyOf(all.keySet()) : List.of(arguments);
    if (!all.keySet().containsAll(chosen)) {
      System.err.println("usage: bench/run [" + String.join("] [", all.keySet()) + "]");
      System.exit(2);
    }
    Configurator.setRootLevel(Level.OFF);
    Scores scores = new Scores();
    int code = 1;
    try {
      chosen.forEach(name -> all.get(name).accept(scores));
      code = scores.allMet() ? 0 : 1;
    } catch (RuntimeException | AssertionError e) {
      e.printStackTrace();
    }
    System.exit(code); // Which stops the servers.
  }
}
