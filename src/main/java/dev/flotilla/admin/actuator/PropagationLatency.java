package dev.flotilla.admin.actuator;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.delivery.WorkApplier;
import dev.flotilla.detector.Claims;
import dev.flotilla.detector.Detection;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;
import org.springframework.stereotype.Component;

/** Times a user's change of a template, from when this process sees it until the first member has it. */
@Component
final class PropagationLatency {
    private static final Duration[] BUCKETS = LongStream.of(
                    10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final Bindings bindings;
    private final Dispatcher dispatcher;

    private final Detection detection;
    private final Timer timer;
    private final PendingChanges changes = new PendingChanges();

    PropagationLatency(
            Templates templates,
            Bindings bindings,
            Claims claims,
            WorkApplier applier,
            Dispatcher dispatcher,
            MeterRegistry meters) {
        this.bindings = bindings;
        this.dispatcher = dispatcher;
        detection = claims.detection();
        timer = Timer.builder("flotilla.propagation.latency")
                .description("From a change of a template that a policy selects to its first delivery")
                .serviceLevelObjectives(BUCKETS)
                .register(meters);
        templates.onChange(this::changed);
        applier.onDelivered(this::delivered);
    }

    private void changed(Change<Unstructured> change) {
        if (change.lane() == Lane.BACKLOG || change.statusOnly() || !dispatcher.leading()) {
            return;
        }
        long now = System.nanoTime();
        Unstructured template = change.latest();
        if (change.after() == null || detection.verdict(template).holder() == null) {
            changes.forget(template.id());
        } else if (change.affects(Unstructured::digest)) {
            // The claim that ends a wait for a policy leaves the digest alone, and so starts no clock.
            changes.changed(template.id(), template.digest(), now);
        }
    }

    private void delivered(Work work) {
        work.binding()
                .flatMap(bindings::peek)
                .flatMap(binding -> changes.delivered(
                        binding.templateId(),
                        binding.metadata().annotation(Annotations.TEMPLATE_DIGEST),
                        System.nanoTime()))
                .ifPresent(timer::record);
    }
}
