package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Situation;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import dev.flotilla.render.Rendered;
import dev.flotilla.render.Revision;
import dev.flotilla.render.WorkRenderer;
import dev.flotilla.scheduler.Fleet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Asks {@link Fates} what becomes of each planned template's copies, once the hub has settled. Thread-safe. */
final class Forecast {
    /** Clusters that are alike in this render a template alike, but for their names. */
    private record Likeness(BitSet rules, int share) {}

    private final Snapshot snapshot;
    private final Fleet fleet;
    private final Interpreter interpreter;
    private final Function<ObjectId, List<Copy>> existing;
    private final Collection<Binding> bindings;
    private final List<Unreadable> setAside;
    private final OverrideIndex overrides;
    private final WorkRenderer renderer;

    /** The identity and the cluster of each copy that its member refuses at present. */
    private final Set<List<String>> refused;

    private final Map<String, BitSet> rulesByCluster = new ConcurrentHashMap<>();

    /** @param bindings a view of all the plan's bindings */
    Forecast(
            Snapshot snapshot,
            Fleet fleet,
            Interpreter interpreter,
            Function<ObjectId, List<Copy>> existing,
            Collection<Binding> bindings) {
        this.snapshot = snapshot;
        this.fleet = fleet;
        this.interpreter = interpreter;
        this.existing = existing;
        this.bindings = bindings;
        this.setAside = snapshot.setAside(Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE);
        this.overrides = new OverrideIndex(() -> setAside);
        snapshot.overrides().forEach(overrides::put);
        this.renderer = new WorkRenderer(interpreter);
        this.refused = Copy.of(snapshot.works().stream().filter(Work::refused).toList()).stream()
                .map(copy -> List.of(copy.object().identity(), copy.cluster()))
                .collect(Collectors.toSet());
    }

    /** By an object's Works or, where the snapshot has none, by what its binding says of them. */
    static Function<ObjectId, List<Copy>> copiesIn(Snapshot snapshot) {
        Map<String, List<Copy>> ofWorks = Copy.of(snapshot.works()).stream()
                .collect(Collectors.groupingBy(copy -> copy.object().identity()));
        Map<String, Binding> bindings = snapshot.bindings().stream()
                .collect(Collectors.toMap(
                        binding -> binding.templateId().identity(), binding -> binding, (one, other) -> one));
        return id -> Optional.ofNullable(ofWorks.get(id.identity()))
                .or(() -> Optional.ofNullable(bindings.get(id.identity())).map(Forecast::copiesOf))
                .orElse(List.of());
    }

    private static List<Copy> copiesOf(Binding binding) {
        SortedSet<String> clusters = binding.spec().holders();
        binding.status().aggregatedStatus().forEach(report -> clusters.add(report.clusterName()));
        Map<String, Integer> shares = binding.spec().shares();
        return clusters.stream()
                .map(name ->
                        new Copy(binding.templateId(), name, shares.getOrDefault(name, 0), false, false, true, null))
                .toList();
    }

    SortedMap<String, Fate> fatesOf(Outcome outcome) {
        List<String> everywhere = outcome.everywhere()
                ? fleet.clusters().stream().map(Cluster::name).toList()
                : List.of();
        return Fates.settled(new Situation(
                outcome.template(),
                outcome.binding(),
                everywhere,
                existing.apply(outcome.template().id()),
                new Facts(outcome)));
    }

    /** @param outcome null for an object that is not planned, whose copies stay as they are */
    List<Copy> copiesAfter(ObjectId object, @Nullable Outcome outcome) {
        List<Copy> before = existing.apply(object);
        if (outcome == null) {
            return before;
        }
        SortedMap<String, Fate> fates = fatesOf(outcome);
        var after = new ArrayList<Copy>();
        before.stream()
                .filter(copy -> fates.get(copy.cluster()) instanceof Fate.Hold)
                .forEach(after::add);
        Binding binding = outcome.binding();
        Map<String, Integer> shares =
                binding == null ? Map.of() : binding.spec().shares();
        Set<String> bound = binding == null ? Set.of() : binding.spec().deliveredTo();
        boolean preserved =
                binding != null && Boolean.TRUE.equals(binding.spec().preserveResourcesOnDeletion());
        fates.forEach((name, fate) -> {
            if (fate instanceof Fate.Write) {
                Supplier<ObjectNode> content = () -> render(outcome, name, object.name(), "")
                        .work()
                        .manifests()
                        .get(0)
                        .tree();
                boolean lands = !refused.contains(List.of(object.identity(), name));
                after.add(new Copy(
                        object,
                        name,
                        shares.getOrDefault(name, 0),
                        false,
                        preserved,
                        bound.contains(name),
                        lands ? content : null));
            }
        });
        return after;
    }

    /** See {@link WorkRenderer}. */
    Rendered render(Outcome outcome, String cluster, String workName, String inheritedId) {
        var target = new WorkRenderer.Target(fleet.cluster(cluster).orElseThrow(), workName, inheritedId);
        Revision revision = overrides.revisionOf(outcome.template());
        Binding binding = outcome.binding();
        return binding == null
                        || (outcome.everywhere()
                                && !binding.spec().deliveredTo().contains(cluster))
                ? renderer.renderNamespace(revision, target)
                : renderer.render(binding, revision, target);
    }

    private final class Facts implements Situation.Facts {
        private final Outcome outcome;
        private final Map<Likeness, Optional<String>> tried = new HashMap<>();

        /** Only a script or a webhook can fail for one share and not for another. */
        private final boolean scripted;

        Facts(Outcome outcome) {
            this.outcome = outcome;
            scripted = interpreter
                    .source(outcome.template().gvk(), Operation.REVISE_REPLICAS)
                    .filter(source -> source.origin() != Source.Origin.BUILT_IN)
                    .isPresent();
        }

        @Override
        public Optional<Cluster> cluster(String name) {
            return fleet.cluster(name);
        }

        /** Works can be very many, so one is rendered only where that could fail in a new way. */
        @Override
        public Optional<String> renderFailure(Cluster cluster) {

            var likeness = new Likeness(rulesFor(cluster), scripted ? outcome.share(cluster.name()) : 0);
            return !scripted && likeness.rules().isEmpty() && setAside.isEmpty()
                    ? Optional.empty()
                    : tried.computeIfAbsent(likeness, ignored -> failure(cluster));
        }

        @Override
        public List<Copy> inside(Copy container) {
            if (!fleet.has(container.cluster())) {
                return List.of();
            }
            Predicate<ObjectId> content =
                    Containers.contentOf(outcome.template().tree());
            return bindings.stream()
                    .filter(binding -> content.test(binding.templateId()))
                    .flatMap(binding -> copiesOf(binding).stream()
                            .filter(copy -> copy.cluster().equals(container.cluster())
                                    && (binding.spec().holders().contains(copy.cluster())
                                            || binding.spec().dispatchSuspendedOn(copy.cluster()))))
                    .toList();
        }

        /** If it were, the plan would have given it a binding. */
        @Override
        public boolean isDependency() {
            return false;
        }

        private Optional<String> failure(Cluster cluster) {
            try {
                render(outcome, cluster.name(), outcome.template().name(), "");
                return Optional.empty();
            } catch (RenderException failure) {
                return Optional.of(String.valueOf(failure.getMessage()));
            }
        }
    }

    /** Which of all the override rules target the cluster. */
    private BitSet rulesFor(Cluster cluster) {
        return rulesByCluster.computeIfAbsent(cluster.name(), ignored -> {
            var matching = new BitSet();
            int index = 0;
            for (OverridePolicy policy : snapshot.overrides()) {
                matching.set(
                        index++,
                        policy.spec().overriders() != null
                                && ClusterAffinities.matches(policy.spec().targetCluster(), cluster));
                for (OverridePolicy.Rule rule : policy.spec().overrideRules()) {
                    matching.set(index++, ClusterAffinities.matches(rule.targetCluster(), cluster));
                }
            }
            return matching;
        });
    }
}
