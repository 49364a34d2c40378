package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.LabelSelectors;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the PodDisruptionBudgets whose number was written for a whole workload, of which a cluster runs only a share. */
public final class DisruptionBudgets {
    public static final Gvk KIND = new Gvk("policy/v1", "PodDisruptionBudget");

    /** The kinds whose pods are counted. */
    public static final List<Gvk> WORKLOADS = Stream.of("Deployment", "StatefulSet", "ReplicaSet")
            .map(kind -> new Gvk("apps/v1", kind))
            .toList();

    private record Pods(ObjectId workload, Map<String, String> labels, Binding binding) {}

    private final Snapshot snapshot;
    private final Function<Unstructured, Optional<Binding>> bindings;
    private final OverrideIndex overrides = new OverrideIndex(List::of);
    private final Map<String, List<Pods>> podsByNamespace = new HashMap<>();

    DisruptionBudgets(Snapshot snapshot, Function<Unstructured, Optional<Binding>> bindings) {
        this.snapshot = snapshot;
        this.bindings = bindings;
        snapshot.overrides().forEach(overrides::put);
    }

    /** The other kinds in its namespace that must be at hand to judge a template. */
    public static List<Gvk> counterpartsOf(Gvk kind) {
        return kind.equals(KIND) ? WORKLOADS : WORKLOADS.contains(kind) ? List.of(KIND) : List.of();
    }

    /** @param asked which budgets, or workloads under them, are of interest */
    Stream<Mistake> unmet(Predicate<ObjectId> asked) {
        return snapshot.templates().stream()
                .filter(template -> template.gvk().equals(KIND))
                .flatMap(budget -> bindings.apply(budget).stream().flatMap(binding -> unmet(budget, binding, asked)));
    }

    private Stream<Mistake> unmet(Unstructured budget, Binding binding, Predicate<ObjectId> asked) {
        List<Pods> covered = covered(budget);
        if (!asked.test(budget.id()) && covered.stream().map(Pods::workload).noneMatch(asked)) {
            return Stream.empty();
        }
        var shortfalls = new ArrayList<String>();
        for (Cluster cluster : snapshot.clusters()) {
            int share = covered.stream()
                    .mapToInt(pods -> pods.binding()
                            .spec()
                            .target(cluster.name())
                            .map(TargetCluster::replicas)
                            .orElse(0))
                    .sum();
            int wanted = share > 0 && binding.spec().deliveredTo().contains(cluster.name())
                    ? minAvailable(budget, cluster)
                    : 0;
            if (wanted > share) {
                shortfalls.add(wanted + " in " + cluster.name() + ", whose share is " + share);
            }
        }
        return shortfalls.isEmpty()
                ? Stream.empty()
                : Stream.of(Mistake.warning(
                        budget.id(),
                        "asks for more available pods than run, which blocks node drains: "
                                + shortfalls.stream().sorted().collect(Collectors.joining("; "))
                                + ". Write a percentage, or maxUnavailable"));
    }

    private List<Pods> covered(Unstructured budget) {
        if (!(budget.tree().at("/spec/selector") instanceof ObjectNode written)) {
            return List.of();
        }
        try {
            LabelSelector selector = Json.read(written, LabelSelector.class);
            return podsByNamespace.computeIfAbsent(budget.key().namespace(), this::podsIn).stream()
                    .filter(pods -> LabelSelectors.matches(selector, pods.labels()))
                    .toList();
        } catch (JacksonException leftToTheHub) {
            return List.of();
        }
    }

    private List<Pods> podsIn(String namespace) {
        return snapshot.templates().stream()
                .filter(template -> template.key().namespace().equals(namespace) && WORKLOADS.contains(template.gvk()))
                .flatMap(workload -> bindings.apply(workload).stream()
                        .map(binding -> new Pods(
                                workload.id(),
                                Json.strings(workload.tree().at("/spec/template/metadata/labels")),
                                binding)))
                .toList();
    }

    /** Zero for a percentage. An override may set another number for each cluster. */
    private int minAvailable(Unstructured budget, Cluster cluster) {
        try {
            JsonNode number =
                    overrides.revisionOf(budget).overriddenFor(cluster).at("/spec/minAvailable");
            return number.isIntegralNumber() ? number.asInt(0) : 0;
        } catch (RenderException reportedAsItsOwnProblem) {
            return 0;
        }
    }
}
