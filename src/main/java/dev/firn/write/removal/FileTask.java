package dev.firn.write.removal;

import dev.firn.read.task.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Work on some data files, which are dealt out to as many tasks as can run at once. */
interface FileTask<F, R extends Serializable> extends TaskRunner.Task<FileTask.Share<F>, R> {
  /** The files of one task. */
  record Share<F>(List<F> files) implements Serializable {}

  R process(List<F> files) throws IOException;

  @Override
  default R run(Share<F> share) {
    try {
      return process(share.files());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Processes the files in parallel, and passes each task's result to {@code results}. */
  default void runOn(List<F> files, TaskRunner runner, Consumer<R> results) {
    if (files.isEmpty()) {
      return;
    }
    List<Share<F>> shares = new ArrayList<>();
    int filesPerTask = 1 + (files.size() - 1) / runner.capacity().tasks();
    for (int first = 0; first < files.size(); first += filesPerTask) {
      int end = Math.min(files.size(), first + filesPerTask);
      shares.add(new Share<>(List.copyOf(files.subList(first, end))));
    }
    runner.run(shares, this, results);
  }
}
