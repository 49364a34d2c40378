package dev.flotilla.feature.services;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;

/**
 * Removes the Works in which Karmada gathered endpoints, and touches nothing in a member. Their finalizers would otherwise
 * keep a Cluster from ever being removed.
 */
public final class KarmadaCollectors implements Controller {
    private static final String EXPORTED_SERVICE = "endpointslice.karmada.io/name";
    private static final List<String> FINALIZERS = List.of(
            "karmada.io/endpointslice-controller",
            "karmada.io/mcs-endpointslice-collect-controller",
            "karmada.io/mcs-endpointslice-dispatch-controller");

    private final Works works;
    private final WorkQueue<Key> queue;

    public KarmadaCollectors(Works works, Dispatcher dispatcher) {
        this.works = works;
        queue = dispatcher.queue("karmada-collectors", this::remove);
    }

    @Override
    public void watch() {
        works.onChange(change -> {
            if (isCollector(change.latest())) {
                queue.add(change.latest().key(), Lane.BACKLOG);
            }
        });
    }

    private static boolean isCollector(Work work) {
        Meta metadata = work.metadata();
        return work.spec().suspendDispatching()
                && work.binding().isEmpty()
                && metadata.annotation(Relay.PROVIDER).isEmpty()
                && !(metadata.label(EXPORTED_SERVICE).isEmpty()
                        && metadata.label(ConsumerWorks.NAME_LABEL).isEmpty());
    }

    private void remove(Key key, Run run) {
        works.find(key).filter(KarmadaCollectors::isCollector).ifPresent(work -> {
            List<String> others = work.metadata().finalizers().stream()
                    .filter(finalizer -> !FINALIZERS.contains(finalizer))
                    .toList();
            Work freed = works.updateMetadata(work, work.metadata().withFinalizers(others), run);
            if (works.peek(key).isPresent()) {
                works.abandon(freed, run);
            }
        });
    }
}
