package dev.flotilla.kube.cache;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** The only maker of informers. Starting, stopping, readiness and the actuator all walk this one list. */
public final class InformerRegistry {

    private record Source(ApiServer server, Map<String, String> selectors) {}

    private final Map<Informer<?>, Source> sources = new LinkedHashMap<>();
    private final List<Informer<?>> essentials = new CopyOnWriteArrayList<>();
    private final List<Runnable> readyListeners = new CopyOnWriteArrayList<>();
    private final List<Runnable> startListeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Unreadable>> unreadableListeners = new CopyOnWriteArrayList<>();
    private final Map<ResourceType, Map<String, String>> narrowed = new HashMap<>();
    private boolean started;

    /** An informer on one of Flotilla's own kinds. Readiness waits for it. Only before {@link #start()}. */
    public synchronized <T> Informer<T> essential(ApiServer hub, ResourceType type, Class<T> shape) {
        if (started) {
            throw new IllegalStateException(
                    "an essential informer on " + type.qualifiedName() + " came after the start");
        }
        var informer = new Informer<>(Names.HUB, type, true, object -> Json.read(object, shape), this::announce);
        informer.onSync(() -> {
            if (ready()) {
                readyListeners.forEach(Runnable::run);
            }
        });
        essentials.add(informer);
        sources.put(informer, new Source(hub, narrowed.getOrDefault(type, Map.of())));
        return informer;
    }

    /** Has the essential informer of a kind follow only a part of it, whether it is made yet or not. Only before {@link #start()}. */
    public synchronized void narrow(ResourceType type, Map<String, String> selectors) {
        narrowed.put(type, selectors);
        sources.replaceAll(
                (informer, source) -> informer.type().equals(type) ? new Source(source.server(), selectors) : source);
    }

    /** An informer that holds up only those who read it. It runs at once, after {@code wire} has added its listeners. */
    public <T> Informer<T> open(
            String cluster,
            ApiServer server,
            ResourceType type,
            Map<String, String> selectors,
            Function<ObjectNode, T> decoder,
            Consumer<Informer<T>> wire) {
        var informer =
                new Informer<>(cluster, type, false, decoder, cluster.equals(Names.HUB) ? this::announce : odd -> {});
        wire.accept(informer);
        var source = new Source(server, selectors);
        synchronized (this) {
            sources.put(informer, source);
            if (started) {
                run(informer, source);
            }
        }
        return informer;
    }

    /** Stops an informer for good. Its listeners hear nothing of this: its objects are unknown, not deleted. */
    public void close(Informer<?> informer) {
        synchronized (this) {
            sources.remove(informer);
        }
        informer.stop();
    }

    public void start() {
        synchronized (this) {
            if (started) {
                return;
            }
            started = true;
            sources.forEach(InformerRegistry::run);
        }
        startListeners.forEach(Runnable::run);
    }

    public void onStart(Runnable listener) {
        startListeners.add(listener);
    }

    /** Hears of each object on the hub that is set aside. */
    public void onUnreadable(Consumer<Unreadable> listener) {
        unreadableListeners.add(listener);
    }

    public void stop() {
        synchronized (this) {
            started = false;
        }
        informers().forEach(this::close);
    }

    /** Whether the informers of Flotilla's own kinds have all synced. */
    public boolean ready() {
        return !essentials.isEmpty() && essentials.stream().allMatch(Informer::synced);
    }

    /** Runs on becoming ready, and possibly again later. */
    public void onReady(Runnable listener) {
        readyListeners.add(listener);
    }

    /** Has the hub's informers that are backing off try again now. */
    public void retryFailing() {
        essentials.stream()
                .filter(informer -> !informer.synced() && informer.failure().isPresent())
                .forEach(Informer::relist);
    }

    /**
     * Notes that this process begins to lead.
     *
     * @param replay whether to announce every cached object as new
     */
    public void beginTerm(boolean replay) {
        informers().forEach(informer -> informer.beginTerm(replay));
    }

    public List<Informer.State> states() {
        return informers().stream()
                .map(Informer::state)
                .sorted(Comparator.comparing(Informer.State::cluster).thenComparing(Informer.State::resource))
                .toList();
    }

    private synchronized List<Informer<?>> informers() {
        return List.copyOf(sources.keySet());
    }

    private void announce(Unreadable odd) {
        unreadableListeners.forEach(listener -> listener.accept(odd));
    }

    private static void run(Informer<?> informer, Source source) {
        informer.follow(source.server().follow(informer.type(), source.selectors(), informer.feed()));
    }
}
