package dev.flotilla.admin.actuator;

import dev.flotilla.api.core.Names;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.recovery.Snapshots;
import dev.flotilla.server.HubConnection;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.stereotype.Component;

/** When the hub's last snapshot was taken, for a hub that is meant to have them. */
@Component
@ConditionalOnBooleanProperty("flotilla.expect-snapshots")
final class SnapshotMetrics {

    private static final Duration PACE = Duration.ofMinutes(1);

    private final ApiServer hub;
    private final Job reading;
    private final AtomicLong last = new AtomicLong();

    SnapshotMetrics(HubConnection hub, Dispatcher dispatcher, MeterRegistry meters) {
        this.hub = hub.server();
        Gauge.builder("flotilla.snapshot.time", last::get)
                .description("When the hub's last snapshot was taken, since the Unix epoch")
                .baseUnit("seconds")
                .register(meters);
        reading = dispatcher.standbyJob("snapshot", Names.HUB, this::read);
        reading.soon();
    }

    private void read() {
        last.set(Snapshots.last(hub).map(Instant::getEpochSecond).orElse(0L));
        reading.after(PACE);
    }
}
