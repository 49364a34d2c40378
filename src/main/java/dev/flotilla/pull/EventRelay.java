package dev.flotilla.pull;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.work.Work;
import dev.flotilla.delivery.WorkEvents;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;

/** Tells on a template what its pull members' Works report, since an agent may record no Event there. */
public final class EventRelay implements Controller {
    private final Works works;
    private final Clusters clusters;
    private final Events events;
    private final Dispatcher dispatcher;

    public EventRelay(Works works, Clusters clusters, Events events, Dispatcher dispatcher) {
        this.works = works;
        this.clusters = clusters;
        this.events = events;
        this.dispatcher = dispatcher;
    }

    @Override
    public void watch() {
        works.onChange(change -> {
            Work before = change.before();
            Work work = change.latest();
            if (before != null
                    && change.statusOnly()
                    && dispatcher.leading()
                    && clusters.peek(Key.clusterScoped(work.cluster()))
                            .filter(cluster -> !cluster.pushed() && !cluster.hasForeignAgent())
                            .isPresent()) {
                WorkEvents.relay(events, before, work);
            }
        });
    }
}
