package dev.flotilla.feature.services;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.query.Slice;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides what a MultiClusterService asks for on the hub. */
public final class ServicePolicy {
    private static final Key API_SERVER = new Key("default", "kubernetes");

    private ServicePolicy() {}

    /** Why it is not acted on, if it is not. */
    public static Optional<String> objection(MultiClusterService service, Scope scope) {
        if (!service.crossCluster()) {
            return Optional.of("only a controller of your own can give the type LoadBalancer effect");
        }
        if (service.key().equals(API_SERVER)) {
            return Optional.of("it would send each member's API requests to the others");
        }
        return scope.includesNamespace(service.key().namespace())
                ? Optional.empty()
                : Optional.of("nothing of its namespace is propagated");
    }

    /**
     * The policy that puts the Service in all its providers and consumers. As an ordinary one, it gets every guard that a
     * user's does.
     */
    public static Policy of(MultiClusterService service) {
        MultiClusterService.Spec spec = service.spec();
        ObjectNode policy = Json.object().put("priority", Integer.MAX_VALUE).put("preemption", "Always");
        policy.putArray("resourceSelectors").add(Json.tree(ObjectId.of(Kinds.SERVICE.gvk(), service.key())));
        ObjectNode placement = policy.putObject("placement");
        // A cordoned or draining cluster still has pods that call it.
        placement.putArray("clusterTolerations").addObject().put("operator", "Exists");
        if (!spec.providers().isEmpty() && !spec.consumers().isEmpty()) {
            named(service).forEach(placement.putObject("clusterAffinity").putArray("clusterNames")::add);
        }
        Meta metadata = Meta.named(keyOf(service.key()))
                .withOwnerReferences(
                        List.of(Meta.Owner.controller(Kinds.MULTI_CLUSTER_SERVICE.gvk(), service.metadata())));
        return new Policy(metadata, Json.read(policy, Policy.Spec.class));
    }

    static Key keyOf(Key service) {
        return new Key(service.namespace(), service.name() + "-multiclusterservice");
    }

    /** The MultiClusterService that a policy was made for. */
    static Optional<Key> ownerOf(Policy policy) {
        return policy.metadata().ownerReferences().stream()
                .filter(owner ->
                        owner.kind().equals(Kinds.MULTI_CLUSTER_SERVICE.gvk().kind()))
                .findFirst()
                .map(owner -> new Key(policy.key().namespace(), owner.name()));
    }

    static SortedSet<String> named(MultiClusterService service) {
        return Stream.concat(service.spec().providers().stream(), service.spec().consumers().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Which of an EndpointSlice's ports are connected. It knows them by the names that the Service gives them. */
    static Predicate<Slice.Port> exposed(MultiClusterService service, JsonNode servicePorts) {
        var names = new HashSet<String>();
        for (MultiClusterService.Port port : service.spec().ports()) {
            if (!port.name().isEmpty()) {
                names.add(port.name());
            }
            servicePorts
                    .valueStream()
                    .filter(declared -> declared.path("port").asInt(0) == port.port())
                    .forEach(declared -> names.add(declared.path("name").asString("")));
        }
        return port -> service.spec().ports().isEmpty() || names.contains(port.name());
    }
}
