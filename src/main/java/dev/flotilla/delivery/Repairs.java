package dev.flotilla.delivery;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Listing;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.Fight;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Paces, counts and tells of the repairs of drifted copies. A restart only makes the next few prompt again. */
public final class Repairs {
    private static final int FIELDS_NAMED = 5;

    private final Events events;
    private final InstantSource clock;
    private final Counter repairs;
    private final Map<Key, Fight> fights = new ConcurrentHashMap<>();

    public Repairs(Works works, Events events, InstantSource clock, MeterRegistry meters) {
        this.events = events;
        this.clock = clock;
        repairs = Counter.builder("flotilla.drift.repairs")
                .description("Times that a drifted or deleted copy was put back")
                .register(meters);
        Gauge.builder(
                        "flotilla.drifted.copies",
                        () -> works.cached().stream()
                                .filter(work -> !work.drift().isEmpty())
                                .count())
                .description("Copies whose drift is only reported, or whose repair waits")
                .register(meters);
    }

    /** Whether a repair must wait, in which case the run is repeated when it is due. */
    boolean mustWait(Work work, List<Drift> drift, Run run) {
        Duration pause =
                fights.getOrDefault(work.key(), Fight.NONE).pause(drift.contains(Drift.MISSING), clock.instant());
        if (drift.isEmpty() || pause.isZero()) {
            return false;
        }
        announceFight(work, drift);
        run.repeatAfter(pause);
        return true;
    }

    void made(Work work, List<Drift> drift) {
        repairs.increment();
        Fight fight = fights.getOrDefault(work.key(), Fight.NONE).afterRepair(clock.instant());
        fights.put(work.key(), fight);
        if (fight.isLong()) {
            announceFight(work, drift);
        }
    }

    void left(Work work, List<Drift> drift) {
        if (!drift.isEmpty()) {
            WorkEvents.warn(
                    events,
                    work,
                    "Drifted",
                    "the copy in " + work.cluster() + " differs in " + named(drift)
                            + ", which its drift policy leaves in place");
        }
    }

    void forget(Key work) {
        fights.remove(work);
    }

    private void announceFight(Work work, List<Drift> drift) {
        String trouble = drift.contains(Drift.MISSING)
                ? " keeps deleting the copy"
                : " keeps changing " + named(drift) + "; take that out of the template, or let a DriftPolicy ignore it";
        WorkEvents.warn(
                events,
                work,
                "RepairUndone",
                "repairs are slowed down, since something in " + work.cluster() + trouble);
    }

    static String named(List<Drift> drift) {
        return Listing.NAMES.uncounted(drift, FIELDS_NAMED, Drift::subject);
    }
}
