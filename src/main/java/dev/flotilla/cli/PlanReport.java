package dev.flotilla.cli;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.matching.Shares;
import dev.flotilla.plan.Delivery;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Outcome;
import dev.flotilla.plan.Plan;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Prints plans and differences. */
final class PlanReport {
    private PlanReport() {}

    /** Returns whether everything is placed. */
    static boolean table(Plan plan, PrintWriter out) {
        var table = new Table("KIND", "TEMPLATE", "POLICY", "CLUSTERS");
        List<Row> rows = plan.outcomes().parallelStream()
                .map(outcome -> row(plan.delivery(outcome), plan.stagesOf(outcome)))
                .toList();
        rows.forEach(row -> table.row(row.id().kind(), row.id().key().toString(), row.policy(), row.clusters()));
        table.print(out);
        return rows.stream().allMatch(Row::placed);
    }

    private record Row(ObjectId id, String policy, String clusters, boolean placed) {}

    private static Row row(Delivery delivery, List<String> stages) {
        Outcome outcome = delivery.outcome();
        List<String> problems = delivery.problems();
        String notes = Stream.of(
                        problems.isEmpty() ? note(outcome) : String.join("; ", problems),
                        delivery.emptyDisks(),
                        stages.isEmpty() ? "" : "edits roll out in stages: " + String.join("; then ", stages))
                .filter(note -> !note.isEmpty())
                .collect(Collectors.joining("; "));
        return new Row(
                outcome.template().id(),
                policy(outcome),
                clusters(delivery) + (notes.isEmpty() ? "" : " (" + notes + ")"),
                problems.isEmpty());
    }

    /** Prints a v1 List item by item, since it may not fit in memory. Returns whether everything is placed. */
    static boolean list(Plan plan, PlanOptions.Format format, PrintWriter out, PrintWriter err) {
        boolean yaml = format == PlanOptions.Format.YAML;
        out.print(
                yaml
                        ? "apiVersion: v1\nkind: List\nitems:"
                        : "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [");
        boolean placed = true;
        boolean first = true;
        for (Outcome outcome : plan.outcomes()) {
            Delivery delivery = plan.delivery(outcome);
            for (String problem : delivery.problems()) {
                placed = false;
                err.println(Table.plain(outcome.template() + ": " + problem));
            }
            for (ObjectNode item : items(plan, delivery)) {
                out.print(first ? "\n" : yaml ? "" : ",\n");
                out.print(yaml ? KubernetesYaml.write(Json.array().add(item)) : item.toPrettyString());
                first = false;
            }
        }
        out.print(yaml ? (first ? " []\n" : "") : "\n]}\n");
        out.flush();
        return placed;
    }

    static void difference(Difference difference, PrintWriter out) {
        for (Difference.Effect effect : difference.effects()) {
            var lines = new ArrayList<String>();
            if (!effect.policyBefore().equals(effect.policyAfter())) {
                lines.add("policy: " + orNone(effect.policyBefore()) + " -> " + orNone(effect.policyAfter()));
            }
            if (!effect.problem().isEmpty()) {
                lines.add("problem: " + effect.problem());
            }
            effect.notes().forEach(note -> lines.add("note: " + note));
            for (Difference.CopyChange copy : effect.copies()) {
                String action = copy.action() == Difference.Action.DELETE
                        ? "DELETE"
                        : copy.action().name().toLowerCase(Locale.ROOT).replace('_', ' ');
                lines.add(action + " in " + copy.cluster()
                        + (copy.replicasBefore() == copy.replicasAfter()
                                ? ""
                                : ", replicas " + copy.replicasBefore() + " -> " + copy.replicasAfter()));
                copy.fields().forEach(field -> lines.add("  " + field));
            }
            out.println(Table.plain(effect.template().toString()));
            (lines.isEmpty() ? List.of("no longer stuck") : lines)
                    .forEach(line -> out.println("  " + Table.plain(line)));
            out.println();
        }
        long released = difference.count(Difference.Action.RELEASE);
        long taken = difference.count(Difference.Action.TAKE_OVER);
        out.println(
                difference.effects().isEmpty()
                        ? "Nothing would change in the members."
                        : "Copies: " + difference.count(Difference.Action.CREATE) + " created, "
                                + difference.count(Difference.Action.CHANGE) + " changed, "
                                + difference.count(Difference.Action.DELETE) + " deleted"
                                + (taken == 0 ? "" : ", " + taken + " taken over")
                                + (released == 0 ? "." : ", " + released + " released."));
        difference.brakes().forEach(brake -> out.println(Table.plain(brake)));
    }

    private static List<ObjectNode> items(Plan plan, Delivery delivery) {
        var items = new ArrayList<ObjectNode>();
        Binding binding = delivery.outcome().binding();
        if (binding != null) {
            items.add(typed(binding.type(), undated(binding, plan.now())));
        }
        plan.works(delivery).forEach(work -> items.add(typed(Kinds.WORK, work)));
        return items;
    }

    /** With its keys in order, so that the same input gives the same bytes. */
    private static ObjectNode typed(ResourceType type, ApiObject object) {
        return Json.parse(Json.canonical(Json.tree(type.gvk()).setAll(Json.tree(object))));
    }

    /** What the plan has dated is given the start of 1970, for the same reason. */
    private static Binding undated(Binding binding, Instant now) {
        UnaryOperator<@Nullable Instant> undate =
                time -> time == null || time.isBefore(now.truncatedTo(ChronoUnit.SECONDS)) ? time : Instant.EPOCH;
        BindingStatus status = binding.status();
        return binding.withStatus(status.withLastScheduledTime(undate.apply(status.lastScheduledTime()))
                .withConditions(status.conditions().stream()
                        .map(each -> new Condition(
                                each.type(),
                                each.status(),
                                each.reason(),
                                each.message(),
                                undate.apply(each.lastTransitionTime()),
                                each.observedGeneration()))
                        .toList()));
    }

    /** A PropagationPolicy shows with its namespace, and a ClusterPropagationPolicy without. */
    private static String policy(Outcome outcome) {
        Policy holder = outcome.detected().verdict().holder();
        return holder == null ? "-" : holder.key().toString();
    }

    private static String clusters(Delivery delivery) {
        Binding binding = delivery.outcome().binding();
        Map<String, Integer> shares = binding != null && Shares.counted(binding.spec())
                ? binding.spec().shares()
                : Map.of();
        String clusters = delivery.holders().stream()
                .map(name -> shares.containsKey(name) ? name + "=" + shares.get(name) : name)
                .collect(Collectors.joining(" "));
        return clusters.isEmpty() ? "-" : clusters;
    }

    private static String note(Outcome outcome) {
        Binding binding = outcome.binding();
        if (binding == null) {
            return outcome.skipped() ? "its API or namespace is not propagated" : "";
        }
        if (!binding.spec().requiredBy().isEmpty()) {
            return binding.spec().requiredBy().stream()
                    .map(BindingSpec.Parent::name)
                    .collect(Collectors.joining(", ", "needed by ", ""));
        }
        if (binding.claimed() && !binding.oursToSchedule()) {
            return binding.spec().schedulingSuspended()
                    ? "scheduling is suspended"
                    : "left to the scheduler " + binding.spec().schedulerName();
        }
        return binding.claimed() && binding.spec().clusters().isEmpty() ? "no replicas to place" : "";
    }

    private static String orNone(String policy) {
        return policy.isEmpty() ? "none" : policy;
    }
}
