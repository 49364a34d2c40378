package dev.flotilla.api.validation;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.TaintPolicy;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.policy.ClusterSelection;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Overriders;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.schema.TextFormat;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What admission would refuse, for objects that never met it or were stored under other rules, and a little that it
 * cannot check. Each text starts with the path of a field. Rules that relate fields are checked once every field is
 * sound by itself; an object with no problems has no null in a required place.
 */
public final class Validation {
    private Validation() {}

    public static List<String> problems(Policy policy) {
        return check(policy, policy.spec(), new Problems());
    }

    public static List<String> problems(OverridePolicy policy) {
        return check(policy, policy.spec(), new Problems());
    }

    public static List<String> problems(DriftPolicy policy) {
        return check(policy, policy.spec(), new Problems());
    }

    public static List<String> problems(RolloutPolicy policy) {
        return check(policy, policy.spec(), new Problems());
    }

    public static List<String> problems(DeletionBudget budget) {
        return check(budget, budget.spec(), new Problems());
    }

    public static List<String> problems(MultiClusterService service) {
        return check(service, service.spec(), new Problems());
    }

    public static List<String> problems(RebalancePolicy policy) {
        var problems = new Problems();
        problems.unless(
                policy.spec() == null
                        || policy.spec().failback() != null
                        || policy.spec().unschedulable() != null,
                "spec.failback",
                RebalancePolicy.NO_RULE);
        return check(policy, policy.spec(), problems);
    }

    public static List<String> problems(TaintPolicy policy) {
        return check(policy, policy.spec(), new Problems());
    }

    public static List<String> problems(Cluster cluster) {
        var problems = new Problems();
        problems.unless(
                cluster.metadata() == null || cluster.name().matches(Cluster.NAME),
                "metadata.name",
                Cluster.NAME_MESSAGE);
        return check(cluster, cluster.spec(), problems);
    }

    private static List<String> check(ApiObject object, @Nullable Record spec, Problems problems) {
        problems.unless(object.metadata() != null && !object.name().isEmpty(), "metadata.name", "is required");
        if (spec == null) {
            problems.add("spec", "is required");
            return problems.texts();
        }
        Map<String, Record> parts = Constraints.check("spec", spec, problems);
        if (problems.texts().isEmpty()) {
            parts.forEach((path, part) -> {
                checkSelector(path, part, object.metadata().namespace(), problems);
                checkOverride(path, part, problems);
                PolicyRules.check(path, part, problems);
            });
            if (spec instanceof ClusterSpec cluster) {
                problems.unless(
                        cluster.zone().isEmpty() || cluster.zones().isEmpty(),
                        "spec.zone",
                        "cannot be combined with zones");
                checkModels(cluster.resourceModels(), problems);
            }
        }
        return problems.texts();
    }

    private static void checkSelector(String path, Record part, String namespace, Problems problems) {
        if (part instanceof ResourceSelector selector) {
            problems.unless(
                    namespace.isEmpty()
                            || selector.namespace().isEmpty()
                            || selector.namespace().equals(namespace),
                    path + ".namespace",
                    "must be the policy's own namespace");
        } else if (part instanceof LabelSelector selector) {
            problems.checkLabels(selector.matchLabels(), path + ".matchLabels");
            eachExpression(path, selector.matchExpressions(), (at, expression) -> {
                problems.unlessFormatted(TextFormat.LABEL_KEY, expression.key(), at + ".key");
                var operators =
                        expression.values().isEmpty() ? Set.of("Exists", "DoesNotExist") : Set.of("In", "NotIn");
                problems.unless(
                        operators.contains(expression.operator()),
                        at + ".operator",
                        "must be In or NotIn with values, or Exists or DoesNotExist without");
            });
        } else if (part instanceof ClusterSelection.FieldSelector selector) {
            eachExpression(path, selector.matchExpressions(), (at, expression) -> {
                problems.unless(
                        Set.of("provider", "region", "zone").contains(expression.key()),
                        at + ".key",
                        "must be provider, region or zone");
                problems.unless(
                        Set.of("In", "NotIn").contains(expression.operator()), at + ".operator", "must be In or NotIn");
            });
        }
    }

    private static void eachExpression(String path, List<Requirement> all, BiConsumer<String, Requirement> check) {
        for (int index = 0; index < all.size(); index++) {
            check.accept(path + ".matchExpressions[" + index + "]", all.get(index));
        }
    }

    private static void checkOverride(String path, Record part, Problems problems) {
        if (part instanceof OverridePolicy.Spec spec && !spec.overrideRules().isEmpty()) {
            String message = "cannot be combined with overrideRules";
            problems.unless(spec.targetCluster() == null, path + ".targetCluster", message);
            // Go clients send an empty object here.
            problems.unless(
                    spec.overriders() == null || Json.tree(spec.overriders()).isEmpty(), path + ".overriders", message);
        } else if (part instanceof Overriders overriders) {
            for (int index = 0; index < overriders.labelsOverrider().size(); index++) {
                problems.checkLabels(
                        overriders.labelsOverrider().get(index).value(),
                        path + ".labelsOverrider[" + index + "].value");
            }
            for (int index = 0; index < overriders.annotationsOverrider().size(); index++) {
                problems.unless(
                        overriders.annotationsOverrider().get(index).value().keySet().stream()
                                .allMatch(key -> TextFormat.LABEL_KEY.accepts(key.toLowerCase(Locale.ROOT))),
                        path + ".annotationsOverrider[" + index + "].value",
                        "every key must be an annotation key");
            }
        } else if (part instanceof Overriders.Field field) {
            problems.unless(
                    field.json().isEmpty() != field.yaml().isEmpty(), path, "needs exactly one of json and yaml");
        } else if (part instanceof Overriders.FieldOperation operation) {
            boolean hasValue = operation.value() != null && !operation.value().isNull();
            problems.unless(
                    hasValue == (operation.operator() != Overriders.Operator.REMOVE),
                    path + ".value",
                    "add and replace need a value, and remove takes none");
        }
    }

    /** The lowest grade starts at zero and the highest has no end, whatever they say. */
    private static void checkModels(List<ClusterSpec.ResourceModel> models, Problems problems) {
        var ascending = models.stream()
                .sorted(Comparator.comparingInt(ClusterSpec.ResourceModel::grade))
                .toList();
        Map<String, BigDecimal> ends = Map.of();
        for (int rank = 0; rank < ascending.size(); rank++) {
            ClusterSpec.ResourceModel model = ascending.get(rank);
            String path = "spec.resourceModels[" + models.indexOf(model) + "].ranges";
            var nextEnds = new HashMap<String, BigDecimal>();
            for (ClusterSpec.Range range : model.ranges()) {
                BigDecimal min = rank == 0 ? BigDecimal.ZERO : Quantities.amount(range.min());
                BigDecimal max = Quantities.amount(range.max());
                problems.unless(rank == ascending.size() - 1 || max.compareTo(min) > 0, path, "max must be above min");
                problems.unless(
                        ends.getOrDefault(range.name(), min).compareTo(min) == 0,
                        path,
                        "min must be the max of the grade below");
                nextEnds.put(range.name(), max);
            }
            problems.unless(
                    nextEnds.size() == model.ranges().size()
                            && (rank == 0 || nextEnds.keySet().equals(ends.keySet())),
                    path,
                    "every grade must list the same resources, once each");
            ends = nextEnds;
        }
    }
}
