package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import dev.flotilla.render.Rendered;
import dev.flotilla.render.WorkRenderer;
import dev.flotilla.scheduler.Fleet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The bindings that a hub would settle on. Works can be very many, so they are rendered only when asked for. */
public final class Plan {
    private record Slot(String cluster, String identity) {}

    /** Clusters that are alike in this render a template alike, but for their names. */
    private record Likeness(BitSet rules, int share) {}

    private final Snapshot snapshot;
    private final Fleet fleet;
    private final Map<ObjectId, Outcome> outcomes;
    private final Interpreter interpreter;
    private final WorkRenderer renderer;
    private final Map<Slot, Work> storedWorks = new HashMap<>();
    private final Map<String, BitSet> rulesByCluster = new ConcurrentHashMap<>();

    /** For each usual Work name, the identity of the first object to want it. */
    private final Map<String, String> nameHolders = new HashMap<>();

    Plan(Snapshot snapshot, Fleet fleet, Map<ObjectId, Outcome> outcomes, Interpreter interpreter) {
        this.snapshot = snapshot;
        this.fleet = fleet;
        this.outcomes = outcomes;
        this.interpreter = interpreter;
        var overrides = new OverrideIndex();
        snapshot.overrides().forEach(overrides::put);
        this.renderer = new WorkRenderer(interpreter, overrides);
        for (Work work : snapshot.works()) {
            for (Manifest manifest : work.manifests()) {
                storedWorks.put(new Slot(work.cluster(), manifest.id().identity()), work);
                nameHolders.putIfAbsent(work.name(), manifest.id().identity());
            }
        }
        outcomes.forEach((id, outcome) -> {
            if (outcome.governed()) {
                nameHolders.putIfAbsent(Names.work(id, name -> false), id.identity());
            }
        });
    }

    /** One for each template, in the order of their ids. */
    public Collection<Outcome> outcomes() {
        return Collections.unmodifiableCollection(outcomes.values());
    }

    public Optional<Outcome> outcome(ObjectId template) {
        return Optional.ofNullable(outcomes.get(template));
    }

    /** The clusters that hold a copy, in name order. Those that an eviction is leaving are among them. */
    public List<String> holders(Outcome outcome) {
        Binding binding = outcome.binding();
        Stream<String> names = outcome.everywhere()
                ? fleet.clusters().stream().map(Cluster::name)
                : binding == null ? Stream.empty() : binding.spec().holders().stream();
        return names.filter(fleet::has).toList();
    }

    /** The holders whose copies follow the template. The others' stay as they are. */
    public List<String> refreshed(Outcome outcome) {
        Binding binding = outcome.binding();
        if (binding == null || outcome.everywhere()) {
            return holders(outcome);
        }
        return WorkRenderer.isCurrent(binding, outcome.template())
                ? binding.spec().deliveredTo().stream().filter(fleet::has).toList()
                : List.of();
    }

    /**
     * The Work for one of the {@link #refreshed} clusters.
     *
     * @throws RenderException if an override or the interpreter fails
     */
    public Rendered render(Outcome outcome, String clusterName) {
        Unstructured template = outcome.template();
        Cluster cluster = fleet.cluster(clusterName).orElseThrow();
        String identity = template.id().identity();
        Work stored = storedWorks.get(new Slot(clusterName, identity));
        String name = stored != null
                ? stored.name()
                : Names.work(
                        template.id(),
                        usual -> !nameHolders.getOrDefault(usual, identity).equals(identity));
        Binding binding = outcome.binding();
        if (binding == null
                || (outcome.everywhere() && !binding.spec().deliveredTo().contains(clusterName))) {
            return stored == null
                    ? renderer.renderNamespace(template, cluster, name)
                    : renderer.renderNamespace(template, cluster, name, stored.permanentId());
        }
        return stored == null
                ? renderer.render(binding, template, cluster, name)
                : renderer.render(binding, template, cluster, name, stored.permanentId());
    }

    /** The template's Works. One that cannot be rendered is as the snapshot has it, or absent. */
    public List<Work> works(Outcome outcome) {
        var works = new ArrayList<Work>();
        Set<String> refreshed = Set.copyOf(refreshed(outcome));
        for (String cluster : holders(outcome)) {
            Optional<Work> rendered = refreshed.contains(cluster) ? tryRender(outcome, cluster) : Optional.empty();
            rendered.or(() -> storedWork(outcome, cluster)).ifPresent(works::add);
        }
        return works;
    }

    /** Everything that keeps the template from being delivered as asked; empty if nothing does. */
    public List<String> problems(Outcome outcome) {
        var problems = new ArrayList<String>();
        if (!outcome.obstacle().isEmpty()) {
            problems.add(outcome.obstacle());
        }
        var shares = new HashMap<String, Integer>();
        if (outcome.binding() != null) {
            outcome.binding().spec().clusters().forEach(target -> shares.put(target.name(), target.replicas()));
        }
        // Only a script or a webhook can fail for one share and not for another.
        boolean scripted = interpreter
                .source(outcome.template().gvk(), Operation.REVISE_REPLICAS)
                .filter(source -> source.origin() != Source.Origin.BUILT_IN)
                .isPresent();
        var tried = new HashMap<Likeness, String>();
        var failing = new LinkedHashMap<String, List<String>>();
        for (String cluster : refreshed(outcome)) {
            var likeness = new Likeness(rulesFor(cluster), scripted ? shares.getOrDefault(cluster, -1) : 0);
            String failure = !scripted && likeness.rules().isEmpty()
                    ? ""
                    : tried.computeIfAbsent(likeness, ignored -> failure(outcome, cluster));
            if (!failure.isEmpty()) {
                failing.computeIfAbsent(failure, ignored -> new ArrayList<>()).add(cluster);
            }
        }
        failing.forEach(
                (failure, clusters) -> problems.add("held back in " + String.join(", ", clusters) + ": " + failure));
        return problems;
    }

    Snapshot snapshot() {
        return snapshot;
    }

    Fleet fleet() {
        return fleet;
    }

    Optional<Work> storedWork(Outcome outcome, String cluster) {
        return Optional.ofNullable(
                storedWorks.get(new Slot(cluster, outcome.template().id().identity())));
    }

    Optional<Work> tryRender(Outcome outcome, String cluster) {
        try {
            return Optional.of(render(outcome, cluster).work());
        } catch (RenderException listedAmongTheProblems) {
            return Optional.empty();
        }
    }

    /** The snapshot once this plan's claims and bindings are written. */
    Snapshot settled() {
        var bindings = new LinkedHashMap<Key, Binding>();
        Stream.concat(
                        snapshot.bindings().stream(),
                        outcomes.values().stream().map(Outcome::binding).filter(Objects::nonNull))
                .forEach(binding -> bindings.put(binding.key(), binding));
        return snapshot.withTemplates(
                        outcomes.values().stream().map(Outcome::template).toList())
                .withBindings(List.copyOf(bindings.values()));
    }

    private String failure(Outcome outcome, String cluster) {
        try {
            render(outcome, cluster);
            return "";
        } catch (RenderException failure) {
            return String.valueOf(failure.getMessage());
        }
    }

    /** Which of all the override rules target the cluster. */
    private BitSet rulesFor(String name) {
        return rulesByCluster.computeIfAbsent(name, ignored -> {
            Cluster cluster = fleet.cluster(name).orElseThrow();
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
