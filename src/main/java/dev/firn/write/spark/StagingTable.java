package dev.firn.write.spark;

import java.lang.reflect.Proxy;
import java.util.Collection;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;

/**
 * A view of a table with which Spark's writing of data files is separated from their commit. An
 * append to this table only stages its data files, and commits nothing.
 */
public final class StagingTable extends BoundedTable {
  private final Collection<DataFile> staged;

  /**
   * Creates the view. {@link BoundedTable} describes {@code taskMemory} and {@code alwaysSort}.
   *
   * @param table a table that refuses commits, in case a cluster's version of Iceberg appends in a
   *     way that this class does not know
   */
  public StagingTable(
      BaseTable table, Collection<DataFile> staged, long taskMemory, boolean alwaysSort) {
    super(table, taskMemory, alwaysSort);
    this.staged = staged;
  }

  @Override
  public AppendFiles newAppend() {
    return (AppendFiles)
        Proxy.newProxyInstance(
            AppendFiles.class.getClassLoader(),
            new Class<?>[] {AppendFiles.class},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "appendFile" -> {
                    staged.add((DataFile) arguments[0]);
                    yield self;
                  }
                  case "set", "toBranch" -> self;
                  case "commit" -> null;
                  default -> throw new UnsupportedOperationException(method.toString());
                });
  }
}
