package dev.firn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** sync --watch --json in a JVM of its own, which can be signalled. */
public final class WatcherProcess implements AutoCloseable {
  private final Path errors = Programs.scratch().resolve("err");
  private final BlockingQueue<String> turns = new LinkedBlockingQueue<>();
  private final Process process;

  /** The command starts firn, and is given the rest of its line here. */
  public WatcherProcess(ProcessBuilder firn, Path job) {
    firn.command().addAll(List.of("sync", job.toString(), "--watch", "--json"));
    process = Programs.unchecked(firn.redirectError(errors.toFile())::start);
    Thread reader = new Thread(() -> process.inputReader(UTF_8).lines().forEach(turns::add));
    reader.setUncaughtExceptionHandler((thread, closedWithTheProcess) -> {});
    reader.setDaemon(true);
    reader.start();
  }

  /** The summary of the next turn that has something to tell. */
  public Programs.Output nextTurn() {
    String line = Programs.unchecked(() -> turns.poll(3, TimeUnit.MINUTES));
    assertThat(line).as(this::errors).isNotNull();
    return new Programs.Output(0, line, "");
  }

  public String errors() {
    return Programs.unchecked(() -> Files.readString(errors));
  }

  public long pid() {
    return process.pid();
  }

  /** Sends SIGTERM, and gives the exit code. */
  public int terminate() {
    process.toHandle().destroy();
    Programs.await(this::errors, () -> !process.isAlive());
    return process.exitValue();
  }

  /** Sends SIGKILL. */
  public void kill() {
    Programs.stop(process);
    process.onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
