package dev.flotilla.feature.services;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Keeps each ServiceImport's {@link DerivedService} on the hub. */
public final class ImportController implements Controller {
    private final Templates templates;
    private final Events events;
    private final WorkQueue<Key> queue;

    public ImportController(Templates templates, Events events, Dispatcher dispatcher) {
        this.templates = templates;
        this.events = events;
        queue = dispatcher.queue("service-import", this::reconcile);
    }

    @Override
    public void watch() {
        templates.onChange(change -> {
            Unstructured object = change.latest();
            Key key = object.key();
            // Its CRD may be one of the user's, with another version.
            if (object.gvk().kind().equals(Kinds.SERVICE_IMPORT.gvk().kind())) {
                queue.add(key, change.lane());
            } else if (key.name().startsWith(Relay.DERIVED)
                    && object.gvk().equals(Kinds.SERVICE.gvk())
                    && !change.writtenBy(queue)) {
                queue.add(new Key(key.namespace(), key.name().substring(Relay.DERIVED.length())), change.lane());
            }
        });
    }

    private void reconcile(Key key, Run run) {
        templates
                .peek(ObjectId.of(Kinds.SERVICE_IMPORT.gvk(), key))
                .filter(found -> !found.metadata().terminating())
                .ifPresent(serviceImport ->
                        DerivedService.of(serviceImport).ifPresent(wanted -> derive(serviceImport, wanted, run)));
    }

    private void derive(Unstructured serviceImport, ObjectNode wanted, Run run) {
        var subject = Events.Subject.of(serviceImport);
        Store<Unstructured> services = templates.store(Kinds.SERVICE.gvk());
        Unstructured existing =
                services.find(DerivedService.keyOf(serviceImport.key())).orElse(null);
        Optional<String> objection = existing == null ? Optional.empty() : DerivedService.objection(existing, wanted);
        if (objection.isPresent()) {
            events.warning(subject, "SyncDerivedServiceFailed", objection.get());
            return;
        }
        try {
            Unstructured written = existing == null
                    ? services.create(wanted, run)
                    : services.patch(existing, DerivedService.patch(existing, wanted), run);
            if (!written.equals(existing)) {
                events.normal(subject, "SyncDerivedServiceSucceed", "derived " + written.id());
            }
        } catch (ApiException refusal) {
            if (!refusal.serverTrouble() && !refusal.conflict()) {
                events.warning(subject, "SyncDerivedServiceFailed", refusal.getMessage());
            }
            throw refusal;
        }
    }
}
