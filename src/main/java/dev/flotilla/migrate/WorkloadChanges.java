package dev.flotilla.migrate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Listing;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Disks;
import dev.flotilla.feature.autoscaling.Retention;
import dev.flotilla.matching.Tolerations;
import dev.flotilla.plan.Delivery;
import dev.flotilla.plan.Outcome;
import dev.flotilla.plan.Plan;
import dev.flotilla.plan.Planner;
import dev.flotilla.plan.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the Works that Flotilla would settle on with those that the hub holds. */
public final class WorkloadChanges {
    private static final int FIELDS_SHOWN = 5;

    private final Snapshot hub;
    private final Plan plan;
    private final Map<String, Map<String, Work>> stored = new HashMap<>();
    private final List<Finding> findings = new ArrayList<>();

    private WorkloadChanges(Snapshot hub, Plan plan) {
        this.hub = hub;
        this.plan = plan;
        for (Work work : hub.works()) {
            if (!work.metadata().terminating()) {
                work.manifests()
                        .forEach(
                                manifest -> stored.computeIfAbsent(manifest.id().identity(), ignored -> new TreeMap<>())
                                        .put(work.cluster(), work));
            }
        }
    }

    /** Each copy that would be created, deleted, changed, evicted or held back. */
    public static List<Finding> of(Snapshot hub, Planner planner, Instant now) {
        var changes = new WorkloadChanges(hub, planner.plan(withRetention(hub), now));
        changes.plan.outcomes().forEach(changes::compare);
        changes.findStrays();
        return changes.findings;
    }

    /** Karmada labels autoscalers' targets only where that controller is switched on. */
    private static Snapshot withRetention(Snapshot hub) {
        var autoscalers = new HashMap<String, List<Meta>>();
        hub.templates()
                .forEach(object -> Retention.targetOf(object)
                        .ifPresent(target -> autoscalers
                                .computeIfAbsent(target.identity(), ignored -> new ArrayList<>())
                                .add(object.metadata())));
        return hub.withTemplates(hub.templates().stream()
                .map(template -> {
                    List<Meta> its = autoscalers.get(template.id().identity());
                    return its == null
                            ? template
                            : template.withMetadata(Retention.labelled(template.metadata(), its, false));
                })
                .toList());
    }

    private void compare(Outcome outcome) {
        ObjectId id = outcome.template().id();
        Map<String, Work> before = stored.getOrDefault(id.identity(), Map.of());
        Delivery delivery = plan.delivery(outcome);
        for (Work wanted : plan.works(delivery)) {
            Work held = before.get(wanted.cluster());
            if (held == null) {
                add(id, "created in " + wanted.cluster());
            } else if (!wanted.spec().suspendDispatching()) {
                describe(
                                FieldChange.between(
                                        held.manifests().get(0).tree(),
                                        wanted.manifests().get(0).tree()),
                                wanted.cluster())
                        .ifPresent(change -> add(id, change));
            }
        }
        Binding binding = outcome.binding();
        if (binding != null) {
            List<String> holders = delivery.holders();
            before.forEach((cluster, work) -> {
                if (work.binding().isPresent() && !holders.contains(cluster)) {
                    add(id, "deleted from " + cluster);
                }
            });
            findEvictions(binding);
        }
        if (!before.isEmpty() && Disks.makesClaims(outcome.template().tree())) {
            findings.add(new Finding(
                    Finding.Topic.BEHAVIOUR,
                    id.toString(),
                    "where its share falls to zero, it stays with no replicas"));
        }
        if (outcome.governed() && !before.isEmpty()) {
            delivery.problems().forEach(problem -> add(id, "left as it is: " + problem));
        }
    }

    private static Optional<String> describe(List<FieldChange> fields, String cluster) {
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        boolean restarts = fields.stream().anyMatch(field -> field.path().startsWith("/spec/template/"));
        return Optional.of((restarts ? "restarted in " : "changed in ") + cluster + ": "
                + Listing.CLAUSES.counted(fields, FIELDS_SHOWN, FieldChange::toString));
    }

    /** Karmada leaves workloads under a NoExecute taint alone, unless failover is switched on. */
    private void findEvictions(Binding binding) {
        Placement placement = binding.spec().placement();
        if (placement == null) {
            return;
        }
        for (Cluster cluster : hub.clusters()) {
            for (Taint taint : cluster.spec().taints()) {
                if (taint.effect().equals(Taint.NO_EXECUTE)
                        && binding.spec().target(cluster.name()).isPresent()
                        && Tolerations.firstMatch(placement.clusterTolerations(), taint)
                                .filter(toleration -> toleration.tolerationSeconds() == null)
                                .isEmpty()) {
                    add(
                            binding.templateId(),
                            "evicted from " + cluster.name() + " once another cluster can take it, for the taint "
                                    + taint);
                }
            }
        }
    }

    private void findStrays() {
        Set<Key> bindings = Stream.concat(
                        hub.bindings().stream(),
                        plan.outcomes().stream().map(Outcome::binding).filter(Objects::nonNull))
                .map(Binding::key)
                .collect(Collectors.toSet());
        for (Work work : hub.works()) {
            if (!work.metadata().terminating()
                    && work.binding().filter(key -> !bindings.contains(key)).isPresent()) {
                work.manifests()
                        .forEach(manifest ->
                                add(manifest.id(), "deleted from " + work.cluster() + ", since its binding is gone"));
            }
        }
    }

    private void add(ObjectId template, String detail) {
        findings.add(new Finding(Finding.Topic.WORKLOAD, template.toString(), detail));
    }
}
