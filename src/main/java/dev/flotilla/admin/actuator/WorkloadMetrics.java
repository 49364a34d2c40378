package dev.flotilla.admin.actuator;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.state.State;
import dev.flotilla.state.Workload;
import dev.flotilla.state.WorkloadStates;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** How many workloads are in each state. It is worked out when scraped. */
@Component
final class WorkloadMetrics {
    /** So that the series of one scrape add up. */
    private final LoadingCache<WorkloadStates, Optional<Map<State, Long>>> counts = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMillis(500))
            .executor(Runnable::run)
            .build(WorkloadMetrics::count);

    WorkloadMetrics(WorkloadStates states, MeterRegistry meters) {
        for (State state : EnumSet.complementOf(EnumSet.of(State.SKIPPED))) {
            Gauge.builder(
                            "flotilla.workloads",
                            () -> counts.get(states)
                                    .map(all -> all.getOrDefault(state, 0L).doubleValue())
                                    .orElse(Double.NaN))
                    .description("Templates with a binding, by their state")
                    .tag("state", state.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
    }

    private static Optional<Map<State, Long>> count(WorkloadStates states) {
        try {
            return Optional.of(
                    states.all().stream().collect(Collectors.groupingBy(Workload::state, Collectors.counting())));
        } catch (NotReadyException unsynced) {
            return Optional.empty();
        }
    }
}
