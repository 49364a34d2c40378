package dev.flotilla.unsupported;

import dev.flotilla.api.Document;
import dev.flotilla.api.Key;
import dev.flotilla.api.Kinds;
import dev.flotilla.api.ObjectId;
import dev.flotilla.kube.Events;
import dev.flotilla.kube.Hub;
import dev.flotilla.kube.Informer;
import dev.flotilla.kube.InformerRegistry;
import dev.flotilla.kube.Lane;
import dev.flotilla.kube.WorkQueue;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Gives every object of an {@link UnsupportedKind} a Warning event. A kind is watched only while its CRD exists. */
public final class UnsupportedObjects {
    private record Notice(Events.Subject subject, String message) {}

    private final Hub hub;
    private final WorkQueue<Notice> notices;
    private final Map<UnsupportedKind, Informer<Document>> informers = new ConcurrentHashMap<>();

    public UnsupportedObjects(Hub hub) {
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
            hub.registry().open(InformerRegistry.HUB, hub.server(), kind.type(), Map.of(), Document::of, informer -> {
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
