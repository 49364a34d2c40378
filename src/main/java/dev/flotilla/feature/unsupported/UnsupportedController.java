package dev.flotilla.feature.unsupported;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Gives every object of an {@link UnsupportedKind} a Warning event. A kind is watched only while its CRD exists. */
public final class UnsupportedController {
    private record Notice(Events.Subject subject, String message) {}

    private final Hub hub;
    private final WorkQueue<Notice> notices;
    private final Map<UnsupportedKind, Informer<Unstructured>> informers = new ConcurrentHashMap<>();

    public UnsupportedController(Hub hub) {
        this.hub = hub;
        notices = hub.dispatcher()
                .queue("unsupported", notice -> hub.events().warning(notice.subject(), "NotActedOn", notice.message()));
        WorkQueue<UnsupportedKind> kinds = hub.dispatcher().queue("unsupported-kinds", this::follow);
        hub.templates()
                .onChange(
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
        if (hub.templates().find(definition).isEmpty()) {
            Optional.ofNullable(informers.remove(kind)).ifPresent(hub.registry()::close);
        } else if (!informers.containsKey(kind)) {
            hub.registry().open(Names.HUB, hub.server(), kind.type(), Map.of(), Unstructured::of, informer -> {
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
