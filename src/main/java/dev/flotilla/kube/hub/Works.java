package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.StatusWriter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import java.time.Duration;
import java.util.List;

/** The hub's Works, and the one writer of their status. */
public final class Works extends Store<Work> implements Controller {
    private static final Duration STATUS_DELAY = Duration.ofMillis(200);

    private final StatusWriter<Work> status;
    private final Index<Work, Key, Key> byBinding =
            index(work -> work.binding().stream().toList());
    private final Index<Work, String, Key> byCluster = index(work -> List.of(work.cluster()));
    private final Index<Work, Key, Key> byNamespace = index(work -> work.manifests().stream()
            .map(manifest -> new Key(manifest.id().namespace(), work.cluster()))
            .toList());
    private final Index<Work, String, Key> byObject = index(work ->
            work.manifests().stream().map(manifest -> manifest.id().identity()).toList());

    public Works(ApiServer hub, InformerRegistry registry, Dispatcher dispatcher) {
        super(hub, registry, Work.class, Kinds.WORK);
        status = new StatusWriter<>("work-status", this, dispatcher, STATUS_DELAY, Lane.RECORDS);
    }

    @Override
    public void onLeading() {
        status.forget();
    }

    public StatusWriter<Work> status() {
        return status;
    }

    /** In order of cluster name. */
    public List<Work> of(Key binding) {
        return peek(byBinding.get(binding));
    }

    /** Like {@link #of}, with the status that has not been written yet. */
    public List<Work> currentOf(Key binding) {
        return byBinding.get(binding).stream()
                .flatMap(key -> status.view(key).stream())
                .toList();
    }

    public List<Work> on(String cluster) {
        return peek(byCluster.get(cluster));
    }

    /** A cluster's Works that hold an object of a namespace, or a cluster-scoped one if that is empty. */
    public List<Work> in(String cluster, String namespace) {
        return peek(byNamespace.get(new Key(namespace, cluster)));
    }

    /** The Works, in any cluster, that hold an object. */
    public List<Work> holding(ObjectId object) {
        return peek(byObject.get(object.identity()));
    }
}
