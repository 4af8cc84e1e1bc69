package dev.firn.read;

import dev.firn.vector.ValueVector;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * Consumes the rows of a batch inside the tasks that read them, for example by writing data files.
 *
 * @param <T> what a task sends back to the driver
 */
public interface RowSink<T extends Serializable> extends Serializable {
  /** The rows of one task, a few thousand at a time. */
  interface Rows {
    /**
     * Replaces the vectors' content with the next rows, and returns their number, or 0 at the end.
     */
    int next();

    /** Returns a vector for each column. They are the same objects throughout. */
    List<ValueVector> vectors();

    /**
     * Returns a number for the current rows' group. Rows of different {@link DataFileGroups} must
     * not share a data file, and each group's rows come one after another.
     */
    int group();
  }

  T consume(Rows rows) throws IOException;
}
