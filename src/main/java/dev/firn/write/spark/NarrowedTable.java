package dev.firn.write.spark;

import dev.firn.util.Proxies;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PlanningMode;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.io.CloseableIterable;

/**
 * A view of a table in which a scan finds only the given data files. Spark's scans and Iceberg's
 * compaction can themselves select files only by a filter on columns.
 */
public final class NarrowedTable extends BoundedTable {
  private final Function<TableScan, CloseableIterable<FileScanTask>> planner;

  /**
   * Creates a view whose scans are planned as usual, and then keep the files at these locations.
   */
  public NarrowedTable(BaseTable table, long taskMemory, Set<String> locations) {
    super(table, taskMemory, false);
    this.planner =
        scan ->
            CloseableIterable.filter(
                scan.planFiles(), task -> locations.contains(task.file().location()));
  }

  /** Creates a view whose scans choose among these files, and read no manifest. */
  public NarrowedTable(BaseTable table, long taskMemory, List<FileScanTask> files) {
    super(table, taskMemory, false);
    this.planner = scan -> CloseableIterable.withNoopClose(inPartitionsOf(scan, files));
  }

  /** Applies a scan's filter to partitions, since Spark does not repeat a filter on those. */
  private static List<FileScanTask> inPartitionsOf(TableScan scan, List<FileScanTask> files) {
    Map<Integer, Evaluator> bySpec = new HashMap<>();
    Function<FileScanTask, Evaluator> evaluator =
        file ->
            bySpec.computeIfAbsent(
                file.file().specId(),
                unused ->
                    new Evaluator(
                        file.spec().partitionType(),
                        Projections.inclusive(file.spec(), scan.isCaseSensitive())
                            .project(scan.filter())));
    return files.stream().filter(file -> evaluator.apply(file).eval(file.partition())).toList();
  }

  /** Asks for local planning, because Iceberg's distributed planning bypasses {@link #newScan}. */
  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = super.properties();
    properties.put(TableProperties.DATA_PLANNING_MODE, PlanningMode.LOCAL.modeName());
    properties.put(TableProperties.DELETE_PLANNING_MODE, PlanningMode.LOCAL.modeName());
    return properties;
  }

  @Override
  public TableScan newScan() {
    return narrow(super.newScan());
  }

  private TableScan narrow(TableScan scan) {
    return (TableScan)
        Proxy.newProxyInstance(
            TableScan.class.getClassLoader(),
            new Class<?>[] {TableScan.class},
            (self, method, arguments) -> {
              if (method.getName().equals("planFiles")) {
                return planner.apply(scan);
              }
              Object result = Proxies.forward(scan, method, arguments);
              return result instanceof TableScan refined ? narrow(refined) : result;
            });
  }
}
