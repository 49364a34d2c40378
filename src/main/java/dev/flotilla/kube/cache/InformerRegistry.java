package dev.flotilla.kube.cache;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The only maker of informers. Starting, stopping, readiness and the actuator all walk this one list. */
public final class InformerRegistry {

    private static final class Registration {
        final Informer<?> informer;
        final ApiServer server;
        final Map<String, String> selectors;

        @Nullable
        Runnable stop;

        Registration(Informer<?> informer, ApiServer server, Map<String, String> selectors) {
            this.informer = informer;
            this.server = server;
            this.selectors = selectors;
        }
    }

    private final Map<Informer<?>, Registration> registrations = new LinkedHashMap<>();
    private final List<Informer<?>> essentials = new CopyOnWriteArrayList<>();
    private final List<Runnable> readyListeners = new CopyOnWriteArrayList<>();
    private boolean started;

    /** An informer on one of Flotilla's own kinds. Readiness waits for it. Only before {@link #start()}. */
    public synchronized <T> Informer<T> essential(ApiServer hub, ResourceType type, Class<T> shape) {
        if (started) {
            throw new IllegalStateException(
                    "an essential informer on " + type.qualifiedName() + " came after the start");
        }
        var informer = new Informer<>(Names.HUB, type, true, object -> Json.read(object, shape));
        informer.onSync(() -> {
            if (ready()) {
                readyListeners.forEach(Runnable::run);
            }
        });
        essentials.add(informer);
        registrations.put(informer, new Registration(informer, hub, Map.of()));
        return informer;
    }

    /** An informer that holds up only those who read it. It runs at once, after {@code wire} has added its listeners. */
    public <T> Informer<T> open(
            String cluster,
            ApiServer server,
            ResourceType type,
            Map<String, String> selectors,
            Function<ObjectNode, T> decoder,
            Consumer<Informer<T>> wire) {
        var informer = new Informer<>(cluster, type, false, decoder);
        wire.accept(informer);
        var registration = new Registration(informer, server, selectors);
        synchronized (this) {
            registrations.put(informer, registration);
            if (started) {
                run(registration);
            }
        }
        return informer;
    }

    /** Stops an informer for good. Its listeners hear nothing of this: its objects are unknown, not deleted. */
    public void close(Informer<?> informer) {
        Registration registration;
        synchronized (this) {
            registration = registrations.remove(informer);
        }
        if (registration != null && registration.stop != null) {
            registration.stop.run();
        }
    }

    public synchronized void start() {
        if (!started) {
            started = true;
            registrations.values().forEach(InformerRegistry::run);
        }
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
    public synchronized void retryFailing() {
        for (Registration registration : registrations.values()) {
            Runnable stop = registration.stop;
            if (stop != null && registration.informer.state().essential() && !registration.informer.synced()) {
                stop.run();
                registration.informer.feed().failed("retrying");
                run(registration);
            }
        }
    }

    /** Announces every cached object as new. */
    public void replay() {
        informers().forEach(Informer::replay);
    }

    public List<Informer.State> states() {
        return informers().stream()
                .map(Informer::state)
                .sorted(Comparator.comparing(Informer.State::cluster).thenComparing(Informer.State::resource))
                .toList();
    }

    private synchronized List<Informer<?>> informers() {
        return List.copyOf(registrations.keySet());
    }

    private static void run(Registration registration) {
        registration.stop = registration.server.follow(
                registration.informer.type(), registration.selectors, registration.informer.feed());
    }
}
