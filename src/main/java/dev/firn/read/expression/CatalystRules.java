package dev.firn.read.expression;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.common.DynClasses;
import org.apache.iceberg.common.DynFields;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.optimizer.CollapseProject$;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning$;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding$;
import org.apache.spark.sql.catalyst.optimizer.OptimizeIn$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Prepares an analysed plan for evaluation, with a fixed list of Catalyst's rules. The session's
 * optimiser is not run, because its result depends on the rules that a user has excluded or added.
 */
final class CatalystRules {
  private static final int MAX_PASSES = 100;

  private CatalystRules() {}

  /** Returns the query's plan, with only the columns that it needs. */
  static LogicalPlan applyTo(Dataset<Row> query) {
    SparkSession spark = query.sparkSession();
    // The rules take their settings from the thread's active session.
    return spark.withActive(
        () -> {
          // This replaces functions that are defined by others, and those like current_date().
          Rule<LogicalPlan> finishAnalysis = spark.sessionState().optimizer().FinishAnalysis();
          return simplify(finishAnalysis.apply(query.queryExecution().analyzed()));
        });
  }

  private static LogicalPlan simplify(LogicalPlan finished) {
    List<Rule<LogicalPlan>> rules = new ArrayList<>(rewriteWithExpression());
    // The first two also keep a condition from computing the columns that it does not reach.
    rules.addAll(
        List.of(
            ColumnPruning$.MODULE$,
            CollapseProject$.MODULE$,
            ConstantFolding$.MODULE$,
            OptimizeIn$.MODULE$));
    LogicalPlan plan = finished;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      LogicalPlan before = plan;
      for (Rule<LogicalPlan> rule : rules) {
        plan = rule.apply(plan);
      }
      if (plan.fastEquals(before)) {
        break;
      }
    }
    return plan;
  }

  /** Returns the rule that expands shared operands, or nothing on Spark 3.5, which has none. */
  private static List<Rule<LogicalPlan>> rewriteWithExpression() {
    Class<?> rule =
        DynClasses.builder()
            .loader(Rule.class.getClassLoader())
            .impl("org.apache.spark.sql.catalyst.optimizer.RewriteWithExpression$")
            .orNull()
            .build();
    return rule == null
        ? List.of()
        : List.of(DynFields.builder().impl(rule, "MODULE$").<Rule<LogicalPlan>>buildStatic().get());
  }
}
