package dev.flotilla.interpreter;

import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Feeds the hub's customizations and webhook configurations to the interpreters, and reports scripts that fail. */
public final class ConfigManager {
    private final Hub hub;
    private final Interpreters interpreters;
    private final Store<InterpreterWebhooks> webhooks;
    private final List<Consumer<Gvk>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicBoolean outdated = new AtomicBoolean(true);

    public ConfigManager(Hub hub, Interpreters interpreters) {
        this.hub = hub;
        this.interpreters = interpreters;
        this.webhooks = hub.store(InterpreterWebhooks.class, Kinds.INTERPRETER_WEBHOOK);
        WorkQueue<String> reloads = hub.dispatcher().standbyQueue("interpreter", ignored -> reload());
        WorkQueue<Key> checks = hub.dispatcher().queue("customization", this::check);
        Runnable reloadSoon = () -> {
            outdated.set(true);
            reloads.add(Names.HUB, Lane.USER);
        };
        hub.customizations().onChange(change -> {
            reloadSoon.run();
            checks.add(change.latest().key(), change.lane().atMost(Lane.STATUS));
        });
        webhooks.onChange(change -> reloadSoon.run());
        hub.registry().onReady(() -> reloads.add(Names.HUB, Lane.USER));
        interpreters.onFailure(this::report);
    }

    /** Hears of each kind whose meaning has changed, once the change is in force. */
    public void onChange(Consumer<Gvk> listener) {
        listeners.add(listener);
    }

    /** Puts what the caches hold in force. Until both have synced it throws, and the interpreters stay "not ready". */
    public synchronized void reload() {
        if (!hub.customizations().synced() || !webhooks.synced()) {
            throw new NotReadyException("the interpreter configuration has not been listed yet");
        }
        if (!outdated.getAndSet(false)) {
            return;
        }
        boolean first = !interpreters.synced();
        List<Gvk> kinds = first
                ? List.of()
                : hub.templates().kinds().stream()
                        .map(served -> served.type().gvk())
                        .toList();
        List<List<Optional<Source>>> before = kinds.stream().map(this::sources).toList();
        interpreters.configure(hub.customizations().all(), webhooks.all());
        for (int index = 0; index < kinds.size(); index++) {
            Gvk kind = kinds.get(index);
            if (!sources(kind).equals(before.get(index))) {
                listeners.forEach(listener -> listener.accept(kind));
            }
        }
    }

    private List<Optional<Source>> sources(Gvk kind) {
        return Stream.of(Operation.values())
                .map(operation -> interpreters.source(kind, operation))
                .toList();
    }

    private void check(Key key) {
        hub.customizations()
                .find(key)
                .ifPresent(customization -> interpreters
                        .compileErrors(customization)
                        .forEach(failure -> hub.events()
                                .warning(
                                        Subject.of(Kinds.CUSTOMIZATION, customization),
                                        "InvalidScript",
                                        failure.message())));
    }

    private void report(Failure failure) {
        if (failure.source().origin() == Source.Origin.LUA && hub.dispatcher().leading()) {
            hub.customizations()
                    .peek(Key.clusterScoped(failure.source().name()))
                    .ifPresent(customization -> hub.events()
                            .warning(
                                    Subject.of(Kinds.CUSTOMIZATION, customization), "ScriptFailed", failure.message()));
        }
    }
}
