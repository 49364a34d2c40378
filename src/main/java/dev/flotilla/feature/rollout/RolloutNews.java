package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRecord.Phase;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Events;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells of rollouts in Events and metrics. */
final class RolloutNews {
    private static final String STALLED = "Stalled";

    private final Events events;
    private final Map<Phase, Counter> ends = new EnumMap<>(Phase.class);

    RolloutNews(Store<RolloutRecord> records, Events events, MeterRegistry meters) {
        this.events = events;
        Index<RolloutRecord, String, Key> byState = records.index(record ->
                List.of(record.spec().stalled() ? STALLED : record.spec().reason()));
        Stream.concat(Stream.of(Phase.values()).map(Phase::wireName), Stream.of("Paused", STALLED))
                .forEach(state -> Gauge.builder("flotilla.rollouts", () -> byState.count(state))
                        .description("Templates under a rollout policy")
                        .tag("state", state)
                        .register(meters));
        Stream.of(Phase.values())
                .filter(phase -> !phase.underWay())
                .forEach(phase -> ends.put(
                        phase,
                        Counter.builder("flotilla.rollout.ends")
                                .description("Rollouts that have ended")
                                .tag("outcome", phase.wireName())
                                .register(meters)));
    }

    void announce(Binding binding, State before, Progress.Step step) {
        State after = step.state();
        boolean sameRevision = before.target() == after.target();
        if (after.stalled() && !before.stalled()) {
            events.warning(binding, "RolloutStalled", step.message());
        }
        if (sameRevision
                && before.reason().equals(after.reason())
                && before.stage().equals(after.stage())) {
            return;
        }
        Optional.ofNullable(ends.get(after.phase())).ifPresent(Counter::increment);
        if (after.phase().failed()) {
            events.warning(binding, "RolloutFailed", step.message());
        } else {
            events.normal(binding, "Rollout" + after.reason(), step.message());
        }
    }
}
