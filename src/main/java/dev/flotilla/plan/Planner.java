package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.detector.BindingFactory;
import dev.flotilla.detector.Detection;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Dependencies;
import dev.flotilla.fate.DependencyRecord;
import dev.flotilla.fate.Needs;
import dev.flotilla.feature.failover.Evictions;
import dev.flotilla.feature.quota.QuotaGate;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.render.OverriddenDemands;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.PeerGroups;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.Scheduling;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Takes a snapshot through detection, scheduling and dependencies, with the code that the live stages run. */
public final class Planner {
    private final Interpreter interpreter;
    private final Scope scope;
    private final Placer placer;

    /** The interpreter must already know the snapshot's customizations. */
    public Planner(Interpreter interpreter, Scope scope, Placer placer) {
        this.interpreter = interpreter;
        this.scope = scope;
        this.placer = placer;
    }

    /** A binding whose template is not in the snapshot counts as it stands, as a peer and as a parent. */
    public Plan plan(Snapshot snapshot, Instant now) {
        return new Pass(snapshot, Forecast.copiesIn(snapshot), false, now).plan();
    }

    /**
     * Also carries out the evictions that the clusters' taints call for.
     *
     * @param existing the copies that each object has before the plan
     */
    Plan planWithEvictions(Snapshot snapshot, Function<ObjectId, List<Copy>> existing, Instant now) {
        return new Pass(snapshot, existing, true, now).plan();
    }

    /** Takes every binding as it stands, for a reader who cannot see what it was decided from. */
    Plan asRecorded(Snapshot snapshot, Instant now) {
        return new Pass(snapshot, Forecast.copiesIn(snapshot), false, now).asRecorded();
    }

    FailbackForecast failbacks(Plan plan) {
        return new FailbackForecast(plan, placer);
    }

    Interpreter interpreter() {
        return interpreter;
    }

    private final class Pass implements Dependencies.Surroundings {
        private final Snapshot snapshot;
        private final boolean evicts;
        private final Instant now;
        private final Fleet fleet;
        private final Detection detection;
        private final BindingFactory factory;
        private final Scheduling scheduling;
        private final Forecast forecast;
        private final PlannedRoom room;
        private final StagedChanges staged;
        private final Map<String, Binding> stored = new HashMap<>();
        private final Map<Key, Binding> latest = new HashMap<>();
        private final Map<String, Map<Key, Binding>> placedByNamespace = new HashMap<>();
        private final Map<Key, Map<Key, Binding>> byPeerGroup = new HashMap<>();
        private final Map<String, List<Binding>> parentsByReference = new HashMap<>();
        private final Map<ObjectId, Outcome> outcomes = new TreeMap<>();

        Pass(Snapshot snapshot, Function<ObjectId, List<Copy>> existing, boolean evicts, Instant now) {
            this.evicts = evicts;
            this.snapshot = snapshot;
            this.now = now;
            this.fleet = Fleet.assumingApis(snapshot.clusters());
            this.staged = new StagedChanges(snapshot, interpreter);
            var policies = new PolicyIndex();
            snapshot.policies().forEach(policies::put);
            Set<Key> overrides =
                    snapshot.overrides().stream().map(OverridePolicy::key).collect(Collectors.toSet());
            this.detection = new Detection(scope, policies, overrides::contains);
            Map<String, Unstructured> priorityClasses = snapshot.templates().stream()
                    .filter(template -> template.gvk().equals(Kinds.PRIORITY_CLASS.gvk()))
                    .collect(Collectors.toMap(Unstructured::name, template -> template));
            this.factory = new BindingFactory(
                    interpreter, Conversions.OFFLINE, staged, name -> Optional.ofNullable(priorityClasses.get(name)));
            Map<String, List<Quota>> quotas = snapshot.quotas().stream()
                    .collect(Collectors.groupingBy(quota -> quota.key().namespace()));
            this.forecast = new Forecast(snapshot, fleet, interpreter, existing, latest.values(), outcomes::get, now);
            Map<ObjectId, Unstructured> templates = snapshot.templates().stream()
                    .collect(Collectors.toMap(Unstructured::id, template -> template, (one, other) -> other));
            this.room = new PlannedRoom(
                    snapshot,
                    fleet,
                    new OverriddenDemands(
                            id -> Optional.ofNullable(templates.get(id)), forecast.overrides(), interpreter));
            this.scheduling = new Scheduling(
                    placer,
                    List.of(new QuotaGate(
                            namespace -> quotas.getOrDefault(namespace, List.of()),
                            namespace -> List.copyOf(placedByNamespace
                                    .getOrDefault(namespace, Map.of())
                                    .values()),
                            forecast.meter())));
            for (Binding binding : snapshot.bindings()) {
                if (!binding.metadata().terminating()) {
                    stored.put(binding.templateId().identity(), binding);
                    latest.put(binding.key(), binding);
                    notePlaced(binding);
                }
            }
        }

        Plan asRecorded() {
            snapshot.templates().forEach(template -> store(detected(template)));
            return new Plan(snapshot, fleet, room, outcomes, forecast, staged, now);
        }

        Plan plan() {
            snapshot.templates().parallelStream()
                    .sorted(Comparator.comparing(Unstructured::id))
                    .map(this::detected)
                    .toList()
                    .forEach(outcome -> bind(outcome, Needs.NONE));
            Map<Boolean, List<Outcome>> byOrdering = outcomes.values().stream()
                    .filter(outcome -> outcome.binding() != null)
                    .collect(Collectors.partitioningBy(
                            outcome -> dependsOnOthers(Objects.requireNonNull(outcome.binding()))));
            byOrdering.getOrDefault(false, List.of()).parallelStream()
                    .map(this::scheduled)
                    .toList()
                    .forEach(this::storePlaced);
            // Under a quota, in a workload affinity group or by room, those placed first decide for the rest.
            byOrdering.getOrDefault(true, List.of()).stream()
                    .sorted(Comparator.comparingInt(Pass::priority).reversed())
                    .forEachOrdered(outcome -> storePlaced(scheduled(outcome)));
            latest.values()
                    .forEach(parent -> DependencyRecord.termsOf(parent)
                            .forEach(term -> parentsByReference
                                    .computeIfAbsent(term, ignored -> new ArrayList<>())
                                    .add(parent)));
            for (Outcome outcome : List.copyOf(outcomes.values())) {
                Needs needs = Dependencies.needs(outcome.template(), storedOf(outcome), this, interpreter);
                if (!needs.entries().isEmpty()) {
                    bind(outcome, needs);
                }
            }
            return new Plan(snapshot, fleet, room, outcomes, forecast, staged, now);
        }

        @Override
        public Collection<Binding> candidates(Unstructured object) {
            return scope.includes(object)
                    ? DependencyRecord.termsOf(object.id()).stream()
                            .flatMap(term -> parentsByReference.getOrDefault(term, List.of()).stream())
                            .toList()
                    : List.of();
        }

        @Override
        public Optional<Binding> binding(Key workload) {
            return Optional.ofNullable(latest.get(workload));
        }

        @Override
        public List<Copy> copiesOf(Key workload) {
            return binding(workload)
                    .map(Binding::templateId)
                    .map(id -> forecast.copiesAfter(id, outcomes.get(id)))
                    .orElse(List.of());
        }

        /** Once the hub has settled, no copy is on its way out and no binding is missing. */
        @Override
        public Set<String> clustersOf(Unstructured object) {
            return Set.of();
        }

        @Override
        public Set<Key> neighboursOf(Unstructured object) {
            return Set.of();
        }

        private boolean dependsOnOthers(Binding binding) {
            return scheduling.dependsOnOthers(binding) || room.matters(binding);
        }

        private Outcome detected(Unstructured written) {
            Binding existing = stored.get(written.id().identity());
            Unstructured template = written;
            String uid = existing == null ? "" : existing.spec().resource().uid();
            if (!uid.isEmpty() && written.metadata().uid().isEmpty()) {
                // A file without a UID means the object that the binding was made for.
                ObjectNode tree = written.tree();
                tree.withObjectProperty("metadata").put("uid", uid);
                template = Unstructured.of(tree);
            } else if (!uid.isEmpty() && !uid.equals(written.metadata().uid())) {
                existing = null;
            }
            boolean everywhere = template.gvk().equals(Kinds.NAMESPACE.gvk())
                    && !template.metadata().terminating()
                    && scope.propagatesByItself(template);
            return new Outcome(detection.decide(template, existing), existing, null, "", "", "", everywhere);
        }

        private void bind(Outcome outcome, Needs needs) {
            ObjectId id = outcome.template().id();
            try {
                detection.requireCertain(outcome.template(), snapshot.setAside(Kinds.POLICY, Kinds.CLUSTER_POLICY));
                Optional<Binding> wanted = factory.decide(outcome.detected(), outcome.binding(), needs, name -> {
                    Binding other = latest.get(new Key(id.namespace(), name));
                    return other != null && !other.templateId().identity().equals(id.identity());
                });
                store(outcome.with(wanted.orElse(null)));
            } catch (RefusedException refused) {
                store(outcome.refused(outcome.binding(), refused));
            }
        }

        private Outcome scheduled(Outcome outcome) {
            Outcome placed = placed(outcome);
            Binding binding = placed.binding();
            List<Cluster> left = !evicts || binding == null
                    ? List.of()
                    : binding.spec().clusters().stream()
                            .flatMap(target -> fleet.cluster(target.name()).stream())
                            .filter(cluster -> Evictions.threatens(binding, cluster))
                            .toList();
            return binding == null || left.isEmpty() ? placed : evicted(placed, binding, left);
        }

        /** As things stand once the eviction is over. */
        private Outcome evicted(Outcome placed, Binding binding, List<Cluster> left) {
            Evictions.Attempt attempt = Evictions.forTaints(
                    binding,
                    left,
                    now,
                    evicted ->
                            Optional.of(placed(placed.with(evicted)).obstacle()).filter(why -> !why.isEmpty()));
            if (!attempt.obstacle().isEmpty()) {
                return placed.blockedBy(attempt.obstacle());
            }
            Outcome moved = placed(placed.with(attempt.evicted()));
            Binding result = Objects.requireNonNull(moved.binding());
            return moved.with(result.withSpec(
                    result.spec().withGracefulEvictionTasks(binding.spec().gracefulEvictionTasks())));
        }

        private Outcome placed(Outcome outcome) {
            Binding binding = Objects.requireNonNull(outcome.binding());
            List<Binding> peers = PeerGroups.of(binding).stream()
                    .flatMap(group -> byPeerGroup.getOrDefault(group, Map.of()).values().stream())
                    .toList();
            try {
                Scheduling.Result result = scheduling.decide(
                        storedOf(outcome),
                        binding,
                        room.fleetFor(binding).withDataIn(forecast.dataOf(binding)),
                        peers,
                        now);
                BindingStatus status = result.status();
                Binding placed = status == null || result.decision() == null
                        ? result.binding()
                        : result.binding()
                                .withStatus(status.withSchedulerObservedGeneration(
                                        binding.metadata().generation()));
                return new Outcome(
                        outcome.detected(),
                        placed,
                        result.decision(),
                        result.objection(),
                        outcome.refusal(),
                        "",
                        outcome.everywhere());
            } catch (RefusedException refused) {
                return outcome.refused(storedOf(outcome), refused);
            }
        }

        private @Nullable Binding storedOf(Outcome outcome) {
            Binding binding = stored.get(outcome.template().id().identity());
            return binding != null
                            && binding.isFor(outcome.template().metadata().uid())
                    ? binding
                    : null;
        }

        private void store(Outcome outcome) {
            outcomes.put(outcome.template().id(), outcome);
            Optional.ofNullable(outcome.binding()).ifPresent(binding -> latest.put(binding.key(), binding));
        }

        private void storePlaced(Outcome outcome) {
            store(outcome);
            Optional.ofNullable(outcome.binding()).ifPresent(this::notePlaced);
        }

        private void notePlaced(Binding binding) {
            room.place(binding);
            String namespace = binding.key().namespace();
            Binding before = placedByNamespace
                    .computeIfAbsent(namespace, ignored -> new HashMap<>())
                    .put(binding.key(), binding);
            if (before != null) {
                PeerGroups.of(before)
                        .forEach(group ->
                                Objects.requireNonNull(byPeerGroup.get(group)).remove(before.key()));
            }
            PeerGroups.of(binding)
                    .forEach(group -> byPeerGroup
                            .computeIfAbsent(group, ignored -> new HashMap<>())
                            .put(binding.key(), binding));
        }

        private static int priority(Outcome outcome) {
            Binding binding = outcome.binding();
            BindingSpec.Priority priority =
                    binding == null ? null : binding.spec().schedulePriority();
            return priority == null ? 0 : priority.priority();
        }
    }
}
