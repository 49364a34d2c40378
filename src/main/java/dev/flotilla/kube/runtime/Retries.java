package dev.flotilla.kube.runtime;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.NotReadyException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports a reconciler's failure, and says when to try again. */
final class Retries {
    static final Duration LONGEST = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration FIRST = Duration.ofMillis(50);

    /** What is not ready normally wakes its own work when it is, so these retries can start later. */
    private static final Duration FIRST_WHEN_NOT_READY = Duration.ofMillis(500);

    private final MeterRegistry meters;
    private final String stage;
    private final String cluster;

    Retries(MeterRegistry meters, String stage, String cluster) {
        this.meters = meters;
        this.stage = stage;
        this.cluster = cluster;
    }

    Duration after(RuntimeException failure, Object key, int earlierFailures) {
        if (failure instanceof NotReadyException waiting) {
            LOG.debug("{} of {} waits: {}", stage, key, failure.getMessage());
            return waiting.retryAfter().isZero()
                    ? Backoff.after(earlierFailures, FIRST_WHEN_NOT_READY, LONGEST)
                    : waiting.retryAfter();
        }
        // A conflict only means that the cache was a moment behind, unless it keeps happening.
        boolean routine = failure instanceof ApiException refusal
                && (refusal.conflict() || refusal.notFound())
                && earlierFailures < 4;
        if (!routine) {
            meters.counter("flotilla.reconcile.errors", "stage", stage, "cluster", cluster)
                    .increment();
            // Ever more rarely, so that an outage does not flood the log.
            if (Integer.bitCount(earlierFailures) == 1) {
                boolean expected = failure.getClass().getName().startsWith("dev.flotilla.");
                LOG.atWarn()
                        .setCause(expected ? null : failure)
                        .log("{} of {} failed: {}", stage, key, failure.getMessage());
            }
        }
        Duration asked = failure instanceof ApiException refusal ? refusal.retryAfter() : Duration.ZERO;
        return longer(asked, Backoff.after(earlierFailures, FIRST, LONGEST));
    }

    private static Duration longer(Duration one, Duration other) {
        return one.compareTo(other) > 0 ? one : other;
    }
}
