package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Lets rollouts start in the order in which they asked, once edits have stopped arriving, and only as fast as the hub
 * has workers to spare. A rollout that has started holds no place, so one that waits for a soak, a person or a member
 * delays no other. Nothing is stored: a new leader finds that a template differs from its record, and asks again.
 */
final class Starts {
    /** A hub that is still taking a flood of edits is slow to pass a report on, so a stage would wait on it. */
    private static final Duration LULL = Duration.ofMillis(250);

    private static final Duration LONGEST_GATHERING = Duration.ofSeconds(10);
    private static final String GATHERING = "gathering";

    private final InstantSource clock;
    private final WorkQueue<ObjectId> rollouts;
    private final WorkQueue<String> gate;
    private final WorkQueue<ObjectId> line;

    // All guarded by this.
    /** Those gathered or in line. Each keeps its place, however often it is looked at meanwhile. */
    private final Set<ObjectId> waiting = new HashSet<>();

    private final List<ObjectId> gathered = new ArrayList<>();
    private final Set<ObjectId> admitted = new HashSet<>();
    private Instant firstAsked = Instant.EPOCH;
    private Instant lastAsked = Instant.EPOCH;

    Starts(Dispatcher dispatcher, WorkQueue<ObjectId> rollouts, InstantSource clock) {
        this.clock = clock;
        this.rollouts = rollouts;
        gate = dispatcher.queue("rollout-start", (key, run) -> lineUp(run));
        line = dispatcher.queue("rollout-start", (template, run) -> admit(template));
    }

    /** Whether its turn has come. If not, it is reconciled again when it has. */
    synchronized boolean admits(ObjectId template) {
        if (admitted.contains(template)) {
            return true;
        }
        if (waiting.add(template)) {
            lastAsked = clock.instant();
            if (gathered.isEmpty()) {
                firstAsked = lastAsked;
                gate.addAfter(GATHERING, LULL, Lane.START);
            }
            gathered.add(template);
        }
        return false;
    }

    /** Until then it keeps its turn, so that a start which fails is retried with back-off. */
    synchronized void endTurn(ObjectId template) {
        admitted.remove(template);
    }

    private synchronized void lineUp(Run run) {
        Instant now = clock.instant();
        Instant due = Collections.min(List.of(lastAsked.plus(LULL), firstAsked.plus(LONGEST_GATHERING)));
        if (now.isBefore(due)) {
            run.repeatAfter(Duration.between(now, due));
            return;
        }
        gathered.forEach(template -> line.add(template, Lane.START));
        gathered.clear();
    }

    private synchronized void admit(ObjectId template) {
        waiting.remove(template);
        admitted.add(template);
        rollouts.add(template, Lane.ROLLOUT);
    }
}
