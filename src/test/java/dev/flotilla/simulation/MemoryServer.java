package dev.flotilla.simulation;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Subscription;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One connection to an {@link ObjectStore}. Its watches deliver nothing until they are stepped. */
public class MemoryServer implements ApiServer {
    private static final Map<List<Boolean>, String> DISCOVERIES = new ConcurrentHashMap<>();

    private final ObjectStore store;
    private final BooleanSupplier reachable;
    private final List<Watch> watches = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    public MemoryServer(ObjectStore store) {
        this(store, () -> true);
    }

    public MemoryServer(ObjectStore store, BooleanSupplier reachable) {
        this.store = store;
        this.reachable = reachable;
    }

    @Override
    public ObjectNode send(Request request) {
        requireReachable();
        return store.handle(request);
    }

    @Override
    public String fetch(String path, String accept) {
        requireReachable();
        return switch (path) {
            case "/readyz" -> "ok";
            case "/version" -> "{\"gitVersion\":\"v1.34.3\"}";
            case "/api", "/apis" ->
                DISCOVERIES.computeIfAbsent(
                        List.of(path.equals("/api"), store.serves(Manifests.WIDGET), store.networked),
                        variant -> discovery(
                                type -> type.gvk().group().isEmpty() == variant.get(0) && store.serves(type)));
            default -> throw new IllegalArgumentException(path);
        };
    }

    @Override
    public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
        var watch = new Watch(store, type, selectors, feed, reachable);
        watches.add(watch);
        return new Subscription() {
            @Override
            public void relist() {
                watch.relist();
            }

            @Override
            public void stop() {
                watches.remove(watch);
            }
        };
    }

    @Override
    public void reconnect() {
        watches.forEach(Watch::relist);
    }

    @Override
    public void close() {
        closed = true;
        watches.clear();
    }

    /** Brings every watch up to date. */
    public void deliver() {
        watches.forEach(Watch::catchUp);
    }

    List<Watch> watches() {
        return watches;
    }

    private void requireReachable() {
        if (closed || !reachable.getAsBoolean()) {
            throw new ApiException(0, "", store.name() + " does not answer");
        }
    }

    private static String discovery(Predicate<ResourceType> served) {
        ObjectNode document = Json.object().put("kind", "APIGroupDiscoveryList");
        ArrayNode groups = document.putArray("items");
        Stream.concat(Manifests.SERVED.stream(), Manifests.NETWORKING.stream())
                .filter(served)
                .collect(Collectors.groupingBy(type -> type.gvk().group(), TreeMap::new, Collectors.toList()))
                .forEach((name, types) -> {
                    ObjectNode group = groups.addObject();
                    group.putObject("metadata").put("name", name);
                    ArrayNode resources = group.putArray("versions")
                            .addObject()
                            .put("version", types.get(0).gvk().version())
                            .putArray("resources");
                    types.forEach(type -> describe(type, resources.addObject()));
                });
        return Json.text(document);
    }

    private static void describe(ResourceType type, ObjectNode resource) {
        resource.put("resource", type.plural()).put("scope", type.namespaced() ? "Namespaced" : "Cluster");
        resource.putObject("responseKind").put("kind", type.gvk().kind());
        resource.putArray("verbs").add("list").add("watch").add("delete");
        if (type.equals(Kinds.DEPLOYMENT) || type.equals(Kinds.JOB)) {
            resource.putArray("subresources").addObject().put("subresource", "status");
        }
    }
}
