package dev.firn.write.commit;

import java.util.Collection;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.io.FileIO;

/**
 * The data files of one write, from when they are written until they are committed. They are
 * deleted if it is certain that they were not committed.
 */
public final class NewDataFiles {
  private final FileIO io;
  private final Collection<DataFile> files = new ConcurrentLinkedQueue<>();
  private final Collection<DeleteFile> deleteFiles = new ConcurrentLinkedQueue<>();

  public NewDataFiles(PinnedTable pinned) {
    this.io = pinned.table().io();
  }

  /** Returns the files, as a collection to which any thread may add. */
  public Collection<DataFile> all() {
    return files;
  }

  /** Returns the write's delete files, which share the fate of its data files. */
  public Collection<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  /** Runs a write, and deletes its files if it fails before a commit was sent. */
  public void write(CommitGuard guard, Runnable write) {
    try {
      write.run();
    } catch (RuntimeException e) {
      if (!guard.hasSentCommit()) {
        delete();
      }
      throw e;
    }
  }

  /**
   * Commits the files through {@code guard} if every source file was read cleanly, and otherwise
   * deletes them.
   */
  public WriteOutcome commit(CommitGuard guard, Runnable commit) {
    if (!guard.wasReadCleanly()) {
      delete();
      return WriteOutcome.REJECTED;
    }
    return guard.guard(() -> commitOrDelete(guard, commit));
  }

  private void commitOrDelete(CommitGuard guard, Runnable commit) {
    try {
      commit.run();
    } catch (RuntimeException e) {
      // After any other error, a commit that has been sent may have succeeded.
      boolean certainlyFailed =
          e instanceof CleanableFailure && guard.outcome().orElse(null) != WriteOutcome.COMMITTED;
      if (certainlyFailed || !guard.hasSentCommit()) {
        delete();
      }
      throw e;
    }
  }

  /** Deletes the files, none of which may have been committed, and forgets them. */
  public void delete() {
    files.forEach(file -> delete(io, file.location()));
    files.clear();
    deleteFiles.forEach(file -> delete(io, file.location()));
    deleteFiles.clear();
  }

  /** Deletes a data file that no snapshot refers to, and ignores a failure to do so. */
  public static void delete(FileIO io, String location) {
    try {
      io.deleteFile(location);
    } catch (RuntimeException leftBehind) {
      // Leaving the file only wastes space.
    }
  }
}
