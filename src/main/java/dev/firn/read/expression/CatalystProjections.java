package dev.firn.read.expression;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import scala.collection.JavaConverters;

/**
 * A chain of Catalyst projections that computes one output row from one input row. The chain is
 * taken from the analysed plan of a query, so that firn's reader can evaluate the query's
 * expressions itself, one row at a time.
 *
 * @param chain the projections, in the order in which they are applied
 */
@SuppressWarnings("deprecation") // JavaConverters is needed for Scala 2.12.
record CatalystProjections(List<Stage> chain) implements Serializable {
  private static final Set<String> NESTED = Set.of("struct", "array", "map", "variant");

  /** One projection, whose {@code results} are computed from the {@code inputs} columns. */
  record Stage(List<Expression> results, List<Attribute> inputs) implements Serializable {}

  /**
   * Extracts the projections from a query over a local relation. Throws {@link
   * IllegalArgumentException} if the query has an aggregate, a window, a generator or a subquery,
   * and {@link IllegalStateException} if Spark has planned it in any other way than as projections.
   */
  static CatalystProjections of(Dataset<Row> query) {
    requireOneRowAtATime(query.queryExecution().analyzed());
    List<Stage> chain = new ArrayList<>();
    LogicalPlan plan = CatalystRules.applyTo(query);
    while (plan instanceof Project project) {
      plan = project.child();
      chain.add(
          0,
          new Stage(
              asList(project.projectList()).stream().map(Expression.class::cast).toList(),
              asList(plan.output())));
    }
    if (!(plan instanceof LocalRelation)) {
      throw new IllegalStateException("Spark's plan has an unexpected " + plan.nodeName());
    }
    CatalystProjections stages = new CatalystProjections(withNestedInputsCopied(chain));
    stages.expressions().forEach(CatalystProjections::requireEvaluable);
    return stages;
  }

  private static void requireOneRowAtATime(LogicalPlan plan) {
    if (plan instanceof Aggregate
        || plan instanceof Window
        || plan instanceof Generate
        || asList(plan.expressions()).stream().anyMatch(SubqueryExpression::hasSubquery)) {
      throw new IllegalArgumentException(
          "Aggregates, windows, generators and subqueries are not supported.");
    }
    asList(plan.children()).forEach(CatalystProjections::requireOneRowAtATime);
  }

  /**
   * Throws if the expression has a part that only a rule of the optimiser could have replaced. It
   * would fail on every row, and each file would be held as if it were at fault.
   */
  private static void requireEvaluable(Expression expression) {
    List<Expression> children = asList(expression.children());
    // A leaf is a column, or a name that its parent reads, such as that of a collation.
    if (expression instanceof Unevaluable && !children.isEmpty()) {
      throw new IllegalStateException(
          "Spark cannot evaluate %s by itself".formatted(expression.getClass().getName()));
    }
    children.forEach(CatalystProjections::requireEvaluable);
  }

  /**
   * Starts the chain by copying the columns that it uses into a row of Spark's own, if one of them
   * is nested. Spark's views of a column vector serve only generated code. Functions that are
   * interpreted, such as to_json and transform, would read a null inside a struct as a zero, and
   * fail on some types.
   */
  private static List<Stage> withNestedInputsCopied(List<Stage> chain) {
    if (chain.isEmpty()) {
      return chain;
    }
    Stage first = chain.get(0);
    List<Attribute> used =
        first.inputs().stream()
            .filter(
                input ->
                    first.results().stream()
                        .anyMatch(result -> result.references().contains(input)))
            .toList();
    if (used.stream().noneMatch(input -> NESTED.contains(input.dataType().typeName()))) {
      return chain;
    }
    List<Stage> copied = new ArrayList<>(chain);
    copied.set(0, new Stage(first.results(), used));
    copied.add(0, new Stage(List.copyOf(used), first.inputs()));
    return copied;
  }

  /** Returns this chain, or throws if one of its expressions is not deterministic. */
  CatalystProjections requireDeterministic() {
    if (!expressions().allMatch(Expression::deterministic)) {
      throw new IllegalArgumentException(
          "The expression is not deterministic, so a retried task could get a different result.");
    }
    return this;
  }

  private Stream<Expression> expressions() {
    return chain.stream().flatMap(stage -> stage.results().stream());
  }

  /**
   * Generates the code for the projections, and returns a function that applies them. Each task
   * needs its own function, because the function reuses its output row.
   */
  UnaryOperator<InternalRow> start() {
    List<UnsafeProjection> projections = new ArrayList<>();
    for (Stage stage : chain) {
      UnsafeProjection projection =
          UnsafeProjection.create(
              JavaConverters.asScalaBuffer(stage.results()).toSeq(),
              JavaConverters.asScalaBuffer(stage.inputs()).toSeq());
      projection.initialize(TaskContext.getPartitionId());
      projections.add(projection);
    }
    return row -> {
      InternalRow result = row;
      for (UnsafeProjection projection : projections) {
        result = projection.apply(result);
      }
      return result;
    };
  }

  static <T> List<T> asList(scala.collection.Seq<T> items) {
    return List.copyOf(JavaConverters.seqAsJavaList(items));
  }
}
