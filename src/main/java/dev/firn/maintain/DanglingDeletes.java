package dev.firn.maintain;

import dev.firn.catalog.DataFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.DeleteFileSet;

/**
 * Removes the delete files that apply to none of a table's data files. A compaction leaves them
 * behind in format version 2, and every scan then has to plan with them. Iceberg's option {@code
 * remove-dangling-deletes} judges by sequence numbers, so one old data file keeps them all.
 */
final class DanglingDeletes {
  private DanglingDeletes() {}

  /** Removes them in one commit that changes no row, and returns how many there were. */
  static int remove(Table table) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return 0;
    }
    DeleteFileSet dangling = deleteFiles(table, head);
    if (!dangling.isEmpty()) {
      DataFiles.forEach(
          table.newScan().useSnapshot(head.snapshotId()),
          task -> task.deletes().forEach(dangling::remove));
    }
    if (!dangling.isEmpty()) {
      RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(head.snapshotId());
      dangling.forEach(rewrite::deleteFile);
      rewrite.commit();
    }
    return dangling.size();
  }

  private static DeleteFileSet deleteFiles(Table table, Snapshot snapshot) {
    DeleteFileSet files = DeleteFileSet.create();
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> reader =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        reader.forEach(file -> files.add(file.copyWithoutStats()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }
}
