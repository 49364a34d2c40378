package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets rollouts start in the order in which they asked, and only as fast as the hub has workers to spare. A rollout
 * that has started holds no place, so one that waits for a soak, a person or a member delays no other. Nothing is
 * stored: a new leader finds that a template differs from its record, and asks again.
 */
final class Starts {
    /** A queue of its own, in which a template keeps its place however often it is looked at meanwhile. */
    private final WorkQueue<ObjectId> line;

    private final Set<ObjectId> admitted = ConcurrentHashMap.newKeySet();

    Starts(Dispatcher dispatcher, WorkQueue<ObjectId> rollouts) {
        line = dispatcher.queue("rollout-start", (template, run) -> {
            admitted.add(template);
            rollouts.add(template, Lane.ROLLOUT);
        });
    }

    /** Whether its turn has come. If not, it is reconciled again when it has. */
    boolean admits(ObjectId template) {
        if (admitted.contains(template)) {
            return true;
        }
        line.add(template, Lane.START);
        return false;
    }

    /** Until then it keeps its turn, so that a start which fails is retried with back-off. */
    void endTurn(ObjectId template) {
        admitted.remove(template);
    }
}
