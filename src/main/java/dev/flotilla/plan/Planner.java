package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.detector.BindingFactory;
import dev.flotilla.detector.Dependencies;
import dev.flotilla.detector.Detection;
import dev.flotilla.detector.PolicyIndex;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.scheduler.Decision;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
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
        return new Run(snapshot, now).plan();
    }

    Interpreter interpreter() {
        return interpreter;
    }

    private final class Run {
        private final Snapshot snapshot;
        private final Instant now;
        private final Fleet fleet;
        private final Detection detection;
        private final BindingFactory bindings;
        private final Map<String, Binding> stored = new HashMap<>();
        private final Map<Key, Binding> latest = new HashMap<>();
        private final Map<String, Map<Key, Binding>> groupedByNamespace = new HashMap<>();
        private final Map<ObjectId, Outcome> outcomes = new TreeMap<>();

        Run(Snapshot snapshot, Instant now) {
            this.snapshot = snapshot;
            this.now = now;
            this.fleet = Fleet.assumingApis(snapshot.clusters());
            var policies = new PolicyIndex();
            snapshot.policies().forEach(policies::put);
            Set<Key> overrides =
                    snapshot.overrides().stream().map(OverridePolicy::key).collect(Collectors.toSet());
            this.detection = new Detection(scope, policies, overrides::contains);
            Map<String, Unstructured> priorityClasses = snapshot.templates().stream()
                    .filter(template -> template.gvk().equals(Kinds.PRIORITY_CLASS.gvk()))
                    .collect(Collectors.toMap(Unstructured::name, template -> template));
            this.bindings = new BindingFactory(interpreter, name -> Optional.ofNullable(priorityClasses.get(name)));
            for (Binding binding : snapshot.bindings()) {
                if (!binding.metadata().terminating()) {
                    stored.put(binding.templateId().identity(), binding);
                    note(binding);
                }
            }
        }

        Plan plan() {
            snapshot.templates().parallelStream()
                    .sorted(Comparator.comparing(Unstructured::id))
                    .map(this::detected)
                    .toList()
                    .forEach(outcome -> bind(outcome, Dependencies.Needs.NONE));
            Map<Boolean, List<Outcome>> byGrouping =
                    outcomes.values().stream().collect(Collectors.partitioningBy(Run::grouped));
            byGrouping.getOrDefault(false, List.of()).parallelStream()
                    .map(this::scheduled)
                    .toList()
                    .forEach(this::store);
            // Order matters only within workload affinity groups, where those placed first decide for the rest.
            byGrouping.getOrDefault(true, List.of()).stream()
                    .sorted(Comparator.comparingInt(Run::priority).reversed())
                    .forEachOrdered(outcome -> store(scheduled(outcome)));
            var parents = new HashMap<String, List<Binding>>();
            latest.values()
                    .forEach(parent -> Dependencies.termsOf(parent)
                            .forEach(term -> parents.computeIfAbsent(term, ignored -> new ArrayList<>())
                                    .add(parent)));
            List.copyOf(outcomes.values()).forEach(outcome -> attach(outcome, parents));
            return new Plan(snapshot, fleet, outcomes, interpreter);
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
            boolean everywhere = template.gvk().equals(Kinds.NAMESPACE.gvk()) && scope.propagatesByItself(template);
            return new Outcome(detection.decide(template, existing), existing, null, "", everywhere);
        }

        private void bind(Outcome outcome, Dependencies.Needs needs) {
            ObjectId id = outcome.template().id();
            try {
                Optional<Binding> wanted = bindings.decide(outcome.detected(), outcome.binding(), needs, name -> {
                    Binding other = latest.get(new Key(id.namespace(), name));
                    return other != null && !other.templateId().identity().equals(id.identity());
                });
                store(outcome.with(wanted.orElse(null), outcome.decision()));
            } catch (BindingFactory.Refused refused) {
                String why = refused.reason() + ": " + refused.getMessage();
                store(new Outcome(
                        outcome.detected(), outcome.binding(), outcome.decision(), why, outcome.everywhere()));
            }
        }

        private Outcome scheduled(Outcome outcome) {
            Binding binding = outcome.binding();
            if (binding == null || !binding.oursToSchedule()) {
                return outcome;
            }
            if (!binding.claimed()) {
                return outcome.with(
                        binding.withSpec(binding.spec()
                                .withClusters(fleet.surviving(binding.spec().clusters()))),
                        null);
            }
            Collection<Binding> peers = grouped(outcome)
                    ? groupedByNamespace
                            .getOrDefault(binding.key().namespace(), Map.of())
                            .values()
                    : List.of();
            Decision decision = placer.decide(binding, fleet, peers, now);
            BindingStatus status = decision.applyTo(binding.status())
                    .withSchedulerObservedGeneration(binding.metadata().generation());
            return outcome.with(decision.binding().withStatus(status), decision);
        }

        private static boolean grouped(Outcome outcome) {
            Binding binding = outcome.binding();
            return binding != null && binding.spec().workloadAffinityGroups() != null;
        }

        private void attach(Outcome outcome, Map<String, List<Binding>> parents) {
            Unstructured template = outcome.template();
            List<Binding> candidates = Dependencies.termsOf(template.id()).stream()
                    .flatMap(term -> parents.getOrDefault(term, List.of()).stream())
                    .toList();
            if (!candidates.isEmpty() && scope.includes(template)) {
                Binding earlier = stored.get(template.id().identity());
                bind(outcome, Dependencies.needs(template, candidates, earlier, this::frozenIn, latest::containsKey));
            }
        }

        /** Once the hub has settled, a parent lingers only where its dispatch is suspended. */
        private Set<String> frozenIn(Key parent) {
            Binding binding = latest.get(parent);
            return binding == null || binding.spec().suspension() == null
                    ? Set.of()
                    : fleet.clusters().stream()
                            .map(Cluster::name)
                            .filter(binding.spec()::dispatchSuspendedOn)
                            .collect(Collectors.toSet());
        }

        private void store(Outcome outcome) {
            outcomes.put(outcome.template().id(), outcome);
            if (outcome.binding() != null) {
                note(outcome.binding());
            }
        }

        private void note(Binding binding) {
            latest.put(binding.key(), binding);
            Map<Key, Binding> grouped =
                    groupedByNamespace.computeIfAbsent(binding.key().namespace(), ignored -> new HashMap<>());
            if (binding.spec().workloadAffinityGroups() == null) {
                grouped.remove(binding.key());
            } else {
                grouped.put(binding.key(), binding);
            }
        }

        private static int priority(Outcome outcome) {
            Binding binding = outcome.binding();
            BindingSpec.Priority priority =
                    binding == null ? null : binding.spec().schedulePriority();
            return priority == null ? 0 : priority.priority();
        }
    }
}
