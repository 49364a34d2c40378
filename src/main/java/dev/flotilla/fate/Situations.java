package dev.flotilla.fate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads off the hub's caches what {@link Fates} and {@link Dependencies} decide on. */
public final class Situations {
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Scope scope;
    private final Interpreter interpreter;
    private final Templates templates;
    private final InstantSource clock;
    private final Index<Binding, String, Key> parentsByReference;

    public Situations(
            Bindings bindings,
            Works works,
            Clusters clusters,
            Scope scope,
            Interpreter interpreter,
            Templates templates,
            InstantSource clock) {
        this.templates = templates;
        this.clock = clock;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.scope = scope;
        this.interpreter = interpreter;
        this.parentsByReference = bindings.index(DependencyRecord::termsOf);
    }

    /** What workloads ask of an object.
     *
     * @param existing the object's own binding */
    public Needs needs(Unstructured object, @Nullable Binding existing) {
        return Dependencies.needs(object, existing, new CachedSurroundings(), interpreter);
    }

    /** Empty only if it is certainly gone. */
    public Optional<Cluster> cluster(String name) {
        Optional<Cluster> cluster = clusters.named(name);
        if (cluster.isEmpty()) {
            clusters.requireCaughtUp();
        }
        return cluster;
    }

    /** The facts as the caches have them.
     *
     * @param template null if it is gone */
    public Situation.Facts facts(@Nullable Unstructured template, Function<Cluster, Optional<String>> renderFailure) {
        return new Situation.Facts() {
            @Override
            public Optional<Cluster> cluster(String name) {
                return Situations.this.cluster(name);
            }

            @Override
            public Optional<String> renderFailure(Cluster cluster) {
                return renderFailure.apply(cluster);
            }

            @Override
            public List<Copy> inside(Copy container) {
                return copiesInside(container);
            }

            @Override
            public Stream<Copy> beside(Copy copy) {
                works.requireCaughtUp();
                String namespace = copy.object().namespace();
                return (namespace.isEmpty() ? works.on(copy.cluster()) : works.in(copy.cluster(), namespace))
                        .stream().flatMap(work -> Copy.of(work).stream());
            }

            /** Asked of the hub itself, since a stale answer could cost the copy. */
            @Override
            public boolean isAbandoned(Cluster cluster) {
                ObjectId namespace =
                        ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(Names.executionNamespace(cluster.name())));
                return templates
                        .live(namespace)
                        .filter(found -> !found.metadata().terminating())
                        .isEmpty();
            }

            @Override
            public Instant now() {
                return clock.instant();
            }

            @Override
            public boolean awaitsBudget(Copy copy) {
                return works.holding(copy.object(), copy.cluster()).stream()
                        .anyMatch(
                                work -> !work.metadata().label(Labels.DELETION).isEmpty());
            }

            @Override
            public boolean isDependency() {
                return template != null && needs(template, null).anywhere();
            }
        };
    }

    private List<Copy> copiesInside(Copy container) {
        works.requireCaughtUp();
        Predicate<ObjectId> content = works.holding(container.object(), container.cluster()).stream()
                .flatMap(work -> work.manifests().stream())
                .filter(manifest -> manifest.id().equals(container.object()))
                .map(manifest -> Containers.contentOf(manifest.tree()))
                .reduce(object -> false, Predicate::or);
        // A Work that holds both takes care of the order itself.
        List<Work> others = works.on(container.cluster()).stream()
                .filter(work -> !work.holds(container.object().identity()))
                .toList();
        return Copy.of(others).stream()
                .filter(copy -> content.test(copy.object()))
                .toList();
    }

    private final class CachedSurroundings implements Dependencies.Surroundings {
        @Override
        public Collection<Binding> candidates(Unstructured object) {
            return scope.includes(object)
                    ? DependencyRecord.termsOf(object.id()).stream()
                            .flatMap(term -> bindings.peek(parentsByReference.get(term)).stream())
                            .toList()
                    : List.of();
        }

        @Override
        public Optional<Binding> binding(Key workload) {
            return bindings.find(workload).filter(binding -> !binding.metadata().terminating());
        }

        @Override
        public List<Copy> copiesOf(Key workload) {
            works.requireCaughtUp();
            for (Unreadable odd : works.unreadable()) {
                // Nothing but its name says whose it is.
                if (binding(workload)
                        .map(found -> Names.work(found.templateId(), name -> false))
                        .orElse("")
                        .equals(odd.id().name())) {
                    throw new NotReadyException(odd.problem());
                }
            }
            return Copy.of(works.of(workload));
        }

        @Override
        public Set<String> clustersOf(Unstructured object) {
            return works.holding(object.id()).stream()
                    .filter(work -> work.binding().isPresent()
                            && work.templateUid().equals(object.metadata().uid()))
                    .map(Work::cluster)
                    .collect(Collectors.toSet());
        }

        @Override
        public Set<Key> neighboursOf(Unstructured object) {
            bindings.requireCaughtUp();
            works.requireCaughtUp();
            return clustersOf(object).stream()
                    .flatMap(cluster -> works.in(cluster, object.key().namespace()).stream())
                    .filter(work -> !work.holds(object.id().identity()))
                    .flatMap(work -> work.binding().stream())
                    .filter(key -> key.namespace().equals(object.key().namespace()))
                    .collect(Collectors.toCollection(TreeSet::new));
        }
    }
}
