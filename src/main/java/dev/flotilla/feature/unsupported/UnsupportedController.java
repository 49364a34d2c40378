package dev.flotilla.feature.unsupported;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Gives every object of an {@link UnsupportedKind} a Warning event. A kind is watched only while its CRD exists. */
public final class UnsupportedController implements Controller {
    private record Notice(Events.Subject subject, String message) {}

    private final ApiServer hub;
    private final InformerRegistry registry;
    private final Templates templates;

    private final WorkQueue<Notice> notices;
    private final WorkQueue<UnsupportedKind> kinds;
    private final Map<UnsupportedKind, Informer<Unstructured>> informers = new ConcurrentHashMap<>();

    public UnsupportedController(
            ApiServer hub, InformerRegistry registry, Templates templates, Events events, Dispatcher dispatcher) {
        this.hub = hub;
        this.registry = registry;
        this.templates = templates;

        notices = dispatcher.queue(
                "unsupported", (notice, run) -> events.warning(notice.subject(), "NotActedOn", notice.message()));
        kinds = dispatcher.queue("unsupported-kinds", (kind, run) -> follow(kind));
    }

    @Override
    public void watch() {
        templates.onChange(
                Kinds.CRD,
                change -> UnsupportedKind.ALL.stream()
                        .filter(kind -> kind.type()
                                .qualifiedName()
                                .equals(change.latest().name()))
                        .forEach(kind -> kinds.add(kind, Lane.BACKLOG)));
    }

    private void follow(UnsupportedKind kind) {
        var definition =
                ObjectId.of(Kinds.CRD.gvk(), Key.clusterScoped(kind.type().qualifiedName()));
        if (templates.find(definition).isEmpty()) {
            Optional.ofNullable(informers.remove(kind)).ifPresent(registry::close);
        } else if (!informers.containsKey(kind)) {
            registry.open(Names.HUB, hub, kind.type(), Map.of(), Unstructured::of, informer -> {
                informers.put(kind, informer);
                informer.onChange(change -> {
                    if (change.after() != null
                            && change.affects(object -> object.metadata().generation())) {
                        notices.add(new Notice(Events.Subject.of(change.latest()), kind.warning()), Lane.EVENTS);
                    }
                });
            });
        }
    }
}
