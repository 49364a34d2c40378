package dev.flotilla.interpreter;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Feeds the hub's customizations and webhook configurations to the interpreters, and reports scripts that fail. */
public final class ConfigManager implements Controller {
    private static final Duration WHILE_UNREADABLE = Duration.ofSeconds(10);

    /** The kinds whose objects must be looked at again when their meaning changes. */
    @FunctionalInterface
    public interface KindsInUse {
        List<Gvk> kinds();
    }

    private final Store<Customization> customizations;
    private final KindsInUse kindsInUse;
    private final InformerRegistry registry;
    private final Dispatcher dispatcher;
    private final Events events;

    private final Interpreters interpreters;
    private final Store<InterpreterWebhooks> webhooks;
    private final Job reloads;
    private final WorkQueue<Key> checks;
    private final List<Consumer<Gvk>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicBoolean outdated = new AtomicBoolean(true);

    public ConfigManager(
            Store<Customization> customizations,
            KindsInUse kindsInUse,
            InformerRegistry registry,
            Dispatcher dispatcher,
            Events events,
            ApiServer hub,
            Interpreters interpreters) {
        this.customizations = customizations;
        this.kindsInUse = kindsInUse;
        this.registry = registry;
        this.dispatcher = dispatcher;
        this.events = events;

        this.interpreters = interpreters;
        this.webhooks = new Store<>(hub, registry, InterpreterWebhooks.class, Kinds.INTERPRETER_WEBHOOK);
        this.reloads = dispatcher.standbyJob("interpreter", Names.HUB, this::reload);
        this.checks = dispatcher.queue("customization", (key, run) -> check(key));
    }

    @Override
    public void watch() {
        Runnable reloadSoon = () -> {
            outdated.set(true);
            reloads.soon();
        };
        customizations.onChange(change -> {
            reloadSoon.run();
            checks.add(change.latest().key(), change.lane().atMost(Lane.STATUS));
        });
        webhooks.onChange(change -> reloadSoon.run());
        registry.onReady(reloadSoon);
        registry.onUnreadable(odd -> reloadSoon.run());
        interpreters.onFailure(this::report);
    }

    @Override
    public void onLeading() {
        reload();
    }

    /** Hears of each kind whose meaning has changed, once the change is in force. */
    public void onChange(Consumer<Gvk> listener) {
        listeners.add(listener);
    }

    /** Puts what the caches hold in force. Until both have synced it throws, and the interpreters stay "not ready". */
    private synchronized void reload() {
        if (!customizations.synced() || !webhooks.synced()) {
            throw new NotReadyException("the interpreter configuration has not been listed yet");
        }
        if (!outdated.getAndSet(false)) {
            return;
        }
        boolean first = !interpreters.synced();
        List<Gvk> kinds = first ? List.of() : kindsInUse.kinds();
        List<List<Optional<Source>>> before = kinds.stream().map(this::sources).toList();
        List<Unreadable> setAside = Stream.concat(customizations.unreadable().stream(), webhooks.unreadable().stream())
                .toList();
        interpreters.configure(customizations.readable(), webhooks.readable(), setAside);
        if (!setAside.isEmpty()) {
            // No change is announced when one that was never readable is deleted.
            outdated.set(true);
            reloads.after(WHILE_UNREADABLE);
        }
        for (int index = 0; index < kinds.size(); index++) {
            Gvk kind = kinds.get(index);
            if (!sources(kind).equals(before.get(index))) {
                listeners.forEach(listener -> listener.accept(kind));
            }
        }
    }

    /** None for a kind whose meaning is in doubt. */
    private List<Optional<Source>> sources(Gvk kind) {
        try {
            return Stream.of(Operation.values())
                    .map(operation -> interpreters.source(kind, operation))
                    .toList();
        } catch (NotReadyException inDoubt) {
            return List.of();
        }
    }

    private void check(Key key) {
        customizations
                .find(key)
                // Compiling starts the Lua process, which an agent may never need.
                .filter(customization -> events.reaches(Subject.of(Kinds.CUSTOMIZATION, customization)))
                .ifPresent(customization -> interpreters
                        .compileErrors(customization)
                        .forEach(failure -> events.warning(
                                Subject.of(Kinds.CUSTOMIZATION, customization), "InvalidScript", failure.message())));
    }

    private void report(Failure failure) {
        if (failure.source().origin() == Source.Origin.LUA && dispatcher.leading()) {
            customizations
                    .peek(Key.clusterScoped(failure.source().name()))
                    .ifPresent(customization -> events.warning(
                            Subject.of(Kinds.CUSTOMIZATION, customization), "ScriptFailed", failure.message()));
        }
    }
}
