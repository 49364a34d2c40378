package dev.flotilla.member;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One connection to a member cluster, with the informers that live and die with it. */
public final class MemberConnection {
    private static final Map<String, String> MANAGED_ONLY = Map.of("labelSelector", Labels.MANAGED + "=true");

    /** The objects of one kind that the control plane manages in the member. */
    public record Copies(Informer<Unstructured> informer, Store<Unstructured> store, ApiServer server) {}

    private final String name;
    private final ApiServer server;
    private final InformerRegistry registry;
    private final List<Informer<?>> informers = new ArrayList<>();
    private final Map<ResourceType, Copies> copies = new HashMap<>();
    private boolean closed;
    private volatile @Nullable PodWatch pods;

    public MemberConnection(String name, ApiServer server, InformerRegistry registry) {
        this.name = name;
        this.server = server;
        this.registry = registry;
    }

    public String name() {
        return name;
    }

    public ApiServer server() {
        return server;
    }

    /** Starts watching the kind on first need, after {@code wire} has added its listeners. */
    public synchronized Copies copies(ResourceType type, Consumer<Informer<Unstructured>> wire) {
        return copies.computeIfAbsent(type, ignored -> {
            Informer<Unstructured> informer = open(type, MANAGED_ONLY, Unstructured::of, wire);
            return new Copies(informer, new Store<>(server, List.of(informer)), server);
        });
    }

    /** Empty until the first probe has begun to watch them. */
    public Optional<PodWatch> pods() {
        return Optional.ofNullable(pods);
    }

    synchronized PodWatch watchPods(HealthProbe.Listener listener) {
        PodWatch watch = pods != null ? pods : new PodWatch(this, listener);
        pods = watch;
        return watch;
    }

    /** An informer that ends with this connection, if not before. */
    public synchronized <T> Informer<T> open(
            ResourceType type,
            Map<String, String> selectors,
            Function<ObjectNode, T> decoder,
            Consumer<Informer<T>> wire) {
        if (closed) {
            throw new NotReadyException("the connection to " + name + " is being renewed");
        }
        Informer<T> informer = registry.open(name, server, type, selectors, decoder, wire);
        informers.add(informer);
        return informer;
    }

    public synchronized void stop(Informer<?> informer) {
        registry.close(informer);
        informers.remove(informer);
    }

    /** Stops watching the kinds that the member certainly no longer serves. */
    synchronized void keepOnly(Discovery discovery) {
        copies.entrySet().removeIf(entry -> {
            Gvk kind = entry.getKey().gvk();
            boolean gone = !discovery.inDoubt(kind.group())
                    && discovery.resources().stream()
                            .noneMatch(served -> served.type().gvk().equals(kind));
            if (gone) {
                stop(entry.getValue().informer());
            }
            return gone;
        });
    }

    synchronized void close() {
        closed = true;
        informers.forEach(registry::close);
        copies.clear();
        server.close();
    }
}
