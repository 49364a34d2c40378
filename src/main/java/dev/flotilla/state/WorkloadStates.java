package dev.flotilla.state;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.detector.Claims;
import dev.flotilla.detector.Detection;
import dev.flotilla.feature.rollout.Rollouts;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.render.OverrideIndex;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The state of every workload, read off the caches, so that a standby has it too. States are worked out when they are
 * asked for. Events only note what has to be worked out again, and not even that until someone has asked.
 */
public final class WorkloadStates implements Controller {
    /** Past this many notes, it is no dearer to start afresh. It bounds what a single question leaves behind. */
    private static final int MOST_NOTES = 20_000;

    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Store<Policy> policies;
    private final Store<OverridePolicy> overrides;
    private final OverrideIndex overrideIndex;
    private final Rollouts rollouts;
    private final Detection detection;
    private final Interpreters interpreter;
    private final ConfigManager configManager;
    private final InstantSource clock;

    private final Set<Key> changedBindings = ConcurrentHashMap.newKeySet();
    private final Set<ResourceSelector> changedTemplates = ConcurrentHashMap.newKeySet();
    private final Set<String> changedClusters = ConcurrentHashMap.newKeySet();
    private volatile boolean allChanged = true;

    // Guarded by this.
    private final NavigableMap<Key, Workload> known = new TreeMap<>();
    private List<Workload> all = List.of();

    public WorkloadStates(
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Store<Policy> policies,
            Store<OverridePolicy> overrides,
            OverrideIndex overrideIndex,
            Rollouts rollouts,
            Claims claims,
            Interpreters interpreter,
            ConfigManager configManager,
            InstantSource clock) {
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.policies = policies;
        this.overrides = overrides;
        this.overrideIndex = overrideIndex;
        this.rollouts = rollouts;
        this.detection = claims.detection();
        this.interpreter = interpreter;
        this.configManager = configManager;
        this.clock = clock;
    }

    @Override
    public void watch() {
        bindings.onChange(noting(binding -> changedBindings.add(binding.key())));
        works.onChange(noting(work -> work.binding().ifPresent(changedBindings::add)));
        templates.onChange(noting(template -> noteTemplate(template.id())));
        rollouts.records().onChange(noting(record -> noteTemplate(record.spec().template())));
        policies.onChange(noting(policy -> noteSelected(policy, policy.spec().resourceSelectors())));
        overrides.onChange(
                noting(override -> noteSelected(override, override.spec().resourceSelectors())));
        overrides.onChange(change -> {
            // Any policy may name it in dependentOverrides.
            if (change.before() == null || change.after() == null) {
                allChanged = true;
            }
        });
        clusters.onChange(change -> {
            if (!allChanged && change.affects(WorkloadStates::seenOf)) {
                changedClusters.add(change.latest().name());
            }
        });
        templates.onSync(kind -> allChanged = true);
        configManager.onChange(kind -> allChanged = true);
    }

    /**
     * In the order of their bindings' keys.
     *
     * @throws NotReadyException until the caches are filled
     */
    public synchronized List<Workload> all() {
        Instant now = clock.instant();
        try {
            Set<Key> changed = takeChanged(now);
            if (!changed.isEmpty()) {
                List<Workload> fresh = List.copyOf(changed).parallelStream()
                        .flatMap(key -> bindings.peek(key).flatMap(binding -> assess(binding, now)).stream())
                        .toList();
                for (Workload workload : fresh) {
                    known.put(workload.binding().key(), workload);
                    changed.remove(workload.binding().key());
                }
                changed.forEach(known::remove);
                all = List.copyOf(known.values());
            }
            return all;
        } catch (RuntimeException unfinished) {
            allChanged = true;
            throw unfinished;
        }
    }

    /** The workload of one binding. It throws as {@link #all} does. */
    public synchronized Optional<Workload> of(Key binding) {
        all();
        return Optional.ofNullable(known.get(binding));
    }

    /** Each note is taken before what it is about is read, so a change in between leaves a new one. */
    private Set<Key> takeChanged(Instant now) {
        var changed = new HashSet<Key>();
        if (allChanged) {
            allChanged = false;
            changedBindings.clear();
            changedTemplates.clear();
            if (!interpreter.synced()
                    || !Stream.of(works, clusters, policies, overrides, rollouts.records())
                            .allMatch(Store::synced)) {
                throw new NotReadyException("the hub has not been read yet");
            }
            changed.addAll(known.keySet());
            bindings.readable().forEach(binding -> changed.add(binding.key()));
            return changed;
        }
        changed.addAll(take(changedBindings));
        for (ResourceSelector selector : take(changedTemplates)) {
            selected(selector).flatMap(id -> bindings.of(id).stream()).forEach(binding -> changed.add(binding.key()));
        }
        Set<String> members = take(changedClusters);
        for (Workload workload : all) {
            Instant expiry = workload.assessment().expiry();
            if ((expiry != null && !now.isBefore(expiry)) || (!members.isEmpty() && workload.involvesAny(members))) {
                changed.add(workload.binding().key());
            }
        }
        return changed;
    }

    private static <T> Set<T> take(Set<T> notes) {
        var taken = new HashSet<>(notes);
        taken.forEach(notes::remove);
        return taken;
    }

    /** What a state can depend on. A cluster's capacity, which changes all the time, is no part of it. */
    private static List<Object> seenOf(Cluster cluster) {
        return List.of(
                cluster.spec(),
                cluster.metadata().labels(),
                cluster.metadata().terminating(),
                Condition.find(cluster.status().conditions(), ClusterStatus.READY));
    }

    /** A template that is named may be gone by now. */
    private Stream<ObjectId> selected(ResourceSelector selector) {
        return Stream.concat(
                Stream.of(ObjectId.of(selector.gvk(), new Key(selector.namespace(), selector.name()))),
                templates.candidates(selector, "").stream().map(Unstructured::id));
    }

    private Optional<Workload> assess(Binding binding, Instant now) {
        ObjectId id = binding.templateId();
        // Anyone who may write bindings can make one name a template of another namespace.
        if (!binding.key().namespace().equals(id.namespace())) {
            return Optional.empty();
        }
        Unstructured template = templates.peek(id).orElse(null);
        return Workload.of(new Evidence(
                binding,
                template,
                template == null
                        ? null
                        : unlessUnreadable(() -> detection.verdict(template)).orElse(null),
                works.of(binding.key()),
                name -> clusters.peek(Key.clusterScoped(name)),
                Evidence.sourcesOf(template, overrideIndex),
                rollouts.recordOf(id).map(record -> record.spec().target()).orElse(0),
                unlessUnreadable(() -> interpreter
                                .source(binding.versions().get(0), Operation.HEALTH)
                                .isPresent())
                        .orElse(true),
                now));
    }

    /** An override or a customization that cannot be read must not take every other workload's state with it. */
    private static <T> Optional<T> unlessUnreadable(Supplier<T> question) {
        try {
            return Optional.of(question.get());
        } catch (NotReadyException unreadable) {
            return Optional.empty();
        }
    }

    private <T> Consumer<Change<T>> noting(Consumer<T> note) {
        return change -> {
            if (!allChanged) {
                change.versions().forEach(note);
                if (changedBindings.size() + changedTemplates.size() > MOST_NOTES) {
                    allChanged = true;
                }
            }
        };
    }

    private void noteTemplate(ObjectId id) {
        changedTemplates.add(new ResourceSelector(id.apiVersion(), id.kind(), id.namespace(), id.name(), null));
    }

    /** Labels are left out, since a cluster-scoped override may change those that a namespaced one selects by. */
    private void noteSelected(ApiObject policy, List<ResourceSelector> selectors) {
        if (selectors.isEmpty()) {
            allChanged = true;
        }
        Key key = policy.key();
        selectors.forEach(selector -> changedTemplates.add(new ResourceSelector(
                selector.apiVersion(),
                selector.kind(),
                key.namespaced() ? key.namespace() : selector.namespace(),
                selector.name(),
                null)));
    }
}
