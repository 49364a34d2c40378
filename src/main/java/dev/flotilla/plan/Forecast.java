package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Containers;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.Drain;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.JobPart;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.fate.Seen;
import dev.flotilla.fate.Situation;
import dev.flotilla.feature.quota.Meter;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.matching.Precedence;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.Rendered;
import dev.flotilla.render.Revision;
import dev.flotilla.render.WorkRenderer;
import dev.flotilla.scheduler.Fleet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Asks {@link Fates} what becomes of each planned template's copies, once the hub has settled. Thread-safe. */
final class Forecast {
    static final Seen AS_HOPED = new Seen(true, Health.HEALTHY, null);

    private final Fleet fleet;
    private final Interpreter interpreter;
    private final Function<ObjectId, List<Copy>> existing;
    private final Collection<Binding> bindings;
    private final Function<ObjectId, @Nullable Outcome> outcomes;
    private final Instant now;
    private final Map<String, Binding> stored;
    private final OverrideIndex overrides;
    private final Precedence<DriftPolicy> driftPolicies;
    private final WorkRenderer renderer;
    private final RenderTrials trials;

    /** The identity and the cluster of each copy that its member refuses, or is still rolling out. */
    private final Set<List<String>> unsettled;

    /** The Works that a deletion budget holds, by their object's identity. */
    private final Map<String, List<Work>> braked;

    /** @param bindings a view of all the plan's bindings */
    Forecast(
            Snapshot snapshot,
            Fleet fleet,
            Interpreter interpreter,
            Function<ObjectId, List<Copy>> existing,
            Collection<Binding> bindings,
            Function<ObjectId, @Nullable Outcome> outcomes,
            Instant now) {
        this.outcomes = outcomes;
        this.braked = snapshot.works().stream()
                .filter(work -> Marks.isHeld(work) && !work.manifests().isEmpty())
                .collect(Collectors.groupingBy(
                        work -> work.manifests().get(0).id().identity()));
        this.now = now;
        this.stored = byTemplate(snapshot);
        this.fleet = fleet;
        this.interpreter = interpreter;
        this.existing = existing;
        this.bindings = bindings;
        List<Unreadable> setAside = snapshot.setAside(Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE);
        this.overrides = new OverrideIndex(() -> setAside);
        snapshot.overrides().forEach(overrides::put);
        this.driftPolicies = Precedence.among(snapshot.driftPolicies());
        this.renderer = new WorkRenderer(interpreter, Conversions.OFFLINE);
        this.trials = new RenderTrials(snapshot.overrides(), !setAside.isEmpty(), interpreter);
        this.unsettled = snapshot.works().stream()
                .flatMap(work -> Copy.of(work).stream()
                        .filter(copy -> work.refused()
                                || copy.seen().isRollingOut(copy.object().gvk())))
                .map(copy -> List.of(copy.object().identity(), copy.cluster()))
                .collect(Collectors.toSet());
    }

    /** By an object's Works or, where the snapshot has none, by what its binding says of them. */
    static Function<ObjectId, List<Copy>> copiesIn(Snapshot snapshot) {
        Map<String, List<Copy>> ofWorks = Copy.of(snapshot.works()).stream()
                .collect(Collectors.groupingBy(copy -> copy.object().identity()));
        Map<String, Binding> bindings = byTemplate(snapshot);
        return id -> Optional.ofNullable(ofWorks.get(id.identity()))
                .or(() -> Optional.ofNullable(bindings.get(id.identity())).map(Forecast::copiesOf))
                .orElse(List.of());
    }

    private static Map<String, Binding> byTemplate(Snapshot snapshot) {
        return snapshot.bindings().stream()
                .collect(Collectors.toMap(
                        binding -> binding.templateId().identity(), binding -> binding, (one, other) -> one));
    }

    private static List<Copy> copiesOf(Binding binding) {
        var seen = new TreeMap<String, Seen>();
        binding.spec().holders().forEach(name -> seen.put(name, Seen.NOTHING));
        binding.status().aggregatedStatus().forEach(report -> seen.put(report.clusterName(), Seen.of(report)));
        Map<String, Integer> shares = binding.spec().shares();
        return seen.entrySet().stream()
                .map(each -> new Copy(
                        binding.templateId(),
                        each.getKey(),
                        shares.getOrDefault(each.getKey(), 0),
                        false,
                        false,
                        true,
                        null,
                        each.getValue(),
                        null,
                        null))
                .toList();
    }

    /** The clusters that hold data of a workload. */
    SortedSet<String> dataOf(Binding workload) {
        return Disks.clustersOf(workload, id -> Optional.ofNullable(stored.get(id.identity())));
    }

    Meter meter() {
        return new Meter(
                new Meter.Hub() {
                    @Override
                    public Optional<Unstructured> template(ObjectId id) {
                        return Optional.ofNullable(outcomes.apply(id)).map(Outcome::template);
                    }

                    @Override
                    public Optional<Cluster> cluster(String name) {
                        return fleet.cluster(name);
                    }

                    @Override
                    public Map<String, Manifest> sent(Binding binding) {
                        Map<String, Integer> shares = binding.spec().shares();
                        var sent = new HashMap<String, Manifest>();
                        existing.apply(binding.templateId()).stream()
                                .filter(copy -> copy.share() == shares.getOrDefault(copy.cluster(), 0))
                                .forEach(copy -> Optional.ofNullable(copy.content())
                                        .ifPresent(content -> sent.put(copy.cluster(), Manifest.of(content.get()))));
                        return sent;
                    }
                },
                interpreter,
                overrides);
    }

    SortedMap<String, Fate> fatesOf(Outcome outcome) {
        List<String> everywhere = outcome.everywhere()
                ? fleet.clusters().stream().map(Cluster::name).toList()
                : List.of();
        SortedMap<String, Fate> fates = Fates.settled(new Situation(
                outcome.template(), outcome.binding(), everywhere, copiesBefore(outcome), new Facts(outcome)));
        return Marks.over(fates, braked.getOrDefault(outcome.template().id().identity(), List.of()));
    }

    /** The Works of a Namespace are deleted along with it. */
    private List<Copy> copiesBefore(Outcome outcome) {
        List<Copy> copies = existing.apply(outcome.template().id());
        return !outcome.template().metadata().terminating()
                ? copies
                : copies.stream()
                        .map(copy -> copy.bound()
                                ? copy
                                : new Copy(
                                        copy.object(),
                                        copy.cluster(),
                                        copy.share(),
                                        true,
                                        copy.preserved(),
                                        false,
                                        copy.content(),
                                        copy.seen(),
                                        null,
                                        null))
                        .toList();
    }

    /** @param outcome null for an object that is not planned, whose copies stay as they are */
    List<Copy> copiesAfter(ObjectId object, @Nullable Outcome outcome) {
        List<Copy> before = existing.apply(object);
        if (outcome == null) {
            return before;
        }
        SortedMap<String, Fate> fates = fatesOf(outcome);
        var after = new ArrayList<Copy>();
        Map<String, Copy> earlier =
                before.stream().collect(Collectors.toMap(Copy::cluster, copy -> copy, (one, other) -> one));
        before.stream()
                .filter(copy ->
                        fates.get(copy.cluster()) instanceof Fate.Hold hold && hold.reason() != Fate.Reason.PARKED)
                .forEach(after::add);
        Binding binding = outcome.binding();
        Map<String, Integer> shares =
                binding == null ? Map.of() : binding.spec().shares();
        Set<String> bound = binding == null ? Set.of() : binding.spec().deliveredTo();
        boolean preserved =
                binding != null && Boolean.TRUE.equals(binding.spec().preserveResourcesOnDeletion());
        fates.forEach((name, fate) -> {
            if (fate instanceof Fate.Write || fate.isHeldFor(Fate.Reason.PARKED)) {
                int share = shares.getOrDefault(name, 0);
                Seen seen = Optional.ofNullable(earlier.get(name))
                        .filter(copy -> copy.share() == share)
                        .map(Copy::seen)
                        .orElse(AS_HOPED);
                Supplier<ObjectNode> content = () -> render(outcome, name, object.name(), null)
                        .work()
                        .manifests()
                        .get(0)
                        .tree();
                boolean lands = !unsettled.contains(List.of(object.identity(), name));
                after.add(new Copy(
                        object,
                        name,
                        share,
                        false,
                        preserved,
                        bound.contains(name) || fate instanceof Fate.Hold,
                        lands ? content : null,
                        seen,
                        null,
                        null));
            }
        });
        return after;
    }

    /** See {@link WorkRenderer}. */
    Rendered render(Outcome outcome, String cluster, String workName, @Nullable Work previous) {
        var target = new WorkRenderer.Target(fleet.cluster(cluster).orElseThrow(), workName, previous);
        Revision revision = overrides.revisionOf(outcome.template());
        Binding binding = outcome.binding();
        Rendered rendered = binding == null
                        || (outcome.everywhere()
                                && !binding.spec().deliveredTo().contains(cluster))
                ? renderer.renderNamespace(revision, target)
                : renderer.render(binding, revision, target, jobPart(outcome, cluster));
        return rendered.under(driftPolicyOf(outcome.template()));
    }

    OverrideIndex overrides() {
        return overrides;
    }

    Optional<DriftPolicy> driftPolicyOf(Unstructured template) {
        return driftPolicies.governing(template.id(), template.metadata().labels());
    }

    private @Nullable JobPart jobPart(Outcome outcome, String cluster) {
        Unstructured template = outcome.template();
        return JobRuns.settled(template, outcome.binding(), existing.apply(template.id()), fleet::cluster)
                .flatMap(runs -> runs.partOf(cluster))
                .orElse(null);
    }

    private final class Facts implements Situation.Facts {
        private final Outcome outcome;
        private final Function<Cluster, Optional<String>> failures;

        Facts(Outcome outcome) {
            this.outcome = outcome;
            this.failures = trials.failuresOf(
                    outcome,
                    cluster -> render(outcome, cluster, outcome.template().name(), null));
        }

        @Override
        public Optional<Cluster> cluster(String name) {
            return fleet.cluster(name);
        }

        @Override
        public Optional<String> renderFailure(Cluster cluster) {
            return outcome.refusal().isEmpty() ? failures.apply(cluster) : Optional.of(outcome.refusal());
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

        /** Only those that leave earlier are asked about, so the questions come to an end. */
        @Override
        public Stream<Copy> beside(Copy copy) {
            String namespace = copy.object().namespace();
            return bindings.stream()
                    .filter(other ->
                            namespace.isEmpty() || other.key().namespace().equals(namespace))
                    .filter(other -> Stream.concat(
                                    existing.apply(other.templateId()).stream(), copiesOf(other).stream())
                            .anyMatch(each -> each.cluster().equals(copy.cluster()) && Drain.outlasts(copy, each)))
                    .flatMap(other -> copiesAfter(other.templateId(), outcomes.apply(other.templateId())).stream())
                    .filter(each -> each.cluster().equals(copy.cluster()));
        }

        @Override
        public boolean isAbandoned(Cluster cluster) {
            return false;
        }

        @Override
        public Instant now() {
            return now;
        }

        /** If it were, the plan would have given it a binding. */
        @Override
        public boolean isDependency() {
            return false;
        }
    }
}
