package dev.flotilla.admin.actuator;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/** {@code /actuator/informers}: every informer in the registry, and those that a member lacks because it is away. */
@Component
@Endpoint(id = "informers")
final class InformersEndpoint {
    record Report(boolean ready, List<Informer.State> informers) {}

    private final InformerRegistry registry;
    private final Clusters clusters;
    private final Works works;

    InformersEndpoint(InformerRegistry registry, Clusters clusters, Works works) {
        this.registry = registry;
        this.clusters = clusters;
        this.works = works;
    }

    @ReadOperation
    Report informers() {
        List<Informer.State> running = registry.states();
        Set<String> connected = running.stream().map(Informer.State::cluster).collect(Collectors.toSet());
        Stream<Informer.State> lacking = clusters.cached().stream()
                .filter(cluster -> !connected.contains(cluster.name()) && (cluster.pushed() || !cluster.ready()))
                .flatMap(this::lackedBy);
        return new Report(
                registry.ready(),
                Stream.concat(running.stream(), lacking)
                        .sorted(Comparator.comparing(Informer.State::cluster).thenComparing(Informer.State::resource))
                        .toList());
    }

    /** A member's informers are closed with its connection. A pull member's are its agent's. */
    private Stream<Informer.State> lackedBy(Cluster cluster) {
        String why = Condition.find(cluster.status().conditions(), ClusterStatus.READY)
                .filter(ready -> !ready.holds())
                .map(ready -> "the cluster has been away since " + ready.lastTransitionTime() + ": " + ready.message())
                .orElse("this replica has no connection to the cluster");
        var byKind = new HashMap<Gvk, ObjectId>();
        works.on(cluster.name())
                .forEach(work -> work.manifests()
                        .forEach(manifest -> byKind.put(manifest.id().gvk(), manifest.id())));
        return Stream.concat(
                        Stream.of(Kinds.NODE, Kinds.POD),
                        byKind.values().stream().flatMap(id -> cluster.typeOf(id).stream()))
                .map(ResourceType::qualifiedName)
                .distinct()
                .map(resource -> new Informer.State(cluster.name(), resource, false, false, false, 0, why));
    }
}
