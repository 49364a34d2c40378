package dev.flotilla.render;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Handover;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.runtime.Batch;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Predicate;

/** Carries out the fates of one binding's copies, and tells what came of that. */
final class FateWriter {
    private final Bindings bindings;
    private final WorkRetirer retirer;
    private final Events events;
    private final Dispatcher dispatcher;
    private final InstantSource clock;

    FateWriter(Bindings bindings, WorkRetirer retirer, Events events, Dispatcher dispatcher, InstantSource clock) {
        this.dispatcher = dispatcher;
        this.bindings = bindings;
        this.retirer = retirer;
        this.events = events;
        this.clock = clock;
    }

    /** One cluster's failure holds up no other, and is thrown at the end. */
    void carryOut(SortedMap<String, Fate> fates, Binding binding, List<Work> existing, Rendering rendering, Run run) {
        MoveStatus.report(bindings, binding, Marks.over(fates, existing), Timestamps.now(clock));
        // Once the shares that grow are written, only these marks tell what a held copy waits for.
        retire(existing, binding, fates, fate -> !fate.isRendered() && !fate.leaves(), run);
        var failures = new ConcurrentSkipListMap<String, RuntimeException>();
        var written = new ConcurrentSkipListSet<String>();
        var writes = new ArrayList<Runnable>();
        // Their order does not matter: a copy that must wait for another is held.
        fates.forEach((cluster, fate) -> writes.add(() -> {
            try {
                if (write(binding, cluster, fate, rendering, run)) {
                    written.add(cluster);
                }
            } catch (RenderException | ApiException failure) {
                report(binding, cluster, failure);
                failures.put(cluster, failure);
            }
        }));
        Batch.run(writes, rendering.changes(), dispatcher);
        var refusals = new RefusalStatus();
        failures.forEach((cluster, failure) -> refusals.note(cluster, rendering.work(cluster), failure));
        refusals.report(bindings, binding, Timestamps.now(clock));
        if (!written.isEmpty()) {
            events.normal(binding, "SyncWorkSucceed", "wrote the Works for " + String.join(", ", written));
            // Our own writes wake nothing, and may be what a held copy waits for.
            if (fates.values().stream()
                    .anyMatch(fate -> fate.isHeldFor(Fate.Reason.AWAITS_REPLACEMENT)
                            || fate.isHeldFor(Fate.Reason.AWAITS_PURGE))) {
                run.repeat();
            }
        }
        retire(existing, binding, fates, Fate::leaves, run);
        existing.forEach(work -> retirer.forgetNewcomers(work, binding, run));
        if (!failures.isEmpty()) {
            throw failures.values().iterator().next();
        }
    }

    /** Returns whether anything was written. */
    private boolean write(Binding binding, String cluster, Fate fate, Rendering rendering, Run run) {
        Optional<Rendered> written = rendering.write(cluster, fate, run);
        if (fate instanceof Fate.Hold hold && hold.reason() == Fate.Reason.RENDER_FAILED) {
            throw new RenderException(hold.detail());
        }
        for (AppliedOverride applied : written.map(Rendered::overrides).orElse(List.of())) {
            events.normal(
                    Subject.templateOf(binding),
                    "ApplyOverridePolicySucceed",
                    "applied override " + applied.policy() + " for " + cluster);
        }
        return written.isPresent();
    }

    private void retire(
            List<Work> existing, Binding binding, Map<String, Fate> fates, Predicate<Fate> chosen, Run run) {
        for (Work work : existing) {
            Optional.ofNullable(fates.get(work.cluster()))
                    .filter(chosen)
                    .ifPresent(fate -> retire(work, binding, fate, existing, run));
        }
    }

    private void retire(Work work, Binding binding, Fate fate, List<Work> existing, Run run) {
        Work flagged = retirer.retire(work, binding, fate, existing, run);
        if (fate.isHeldFor(Fate.Reason.AWAITS_HEALTH)) {
            Handover.on(flagged)
                    .flatMap(handover -> binding.writtenGracePeriod().map(handover.since()::plus))
                    .filter(clock.instant()::isBefore)
                    .ifPresent(end -> run.in(Lane.USER).repeatAfter(Duration.between(clock.instant(), end)));
        }
    }

    private void report(Binding binding, String cluster, RuntimeException failure) {
        if (failure instanceof ApiException refusal
                && (refusal.conflict() || refusal.unanswered() || refusal.throttled())) {
            return;
        }
        String message = "the Work for " + cluster + " stays as it is: " + failure.getMessage();
        events.warning(binding, "SyncWorkFailed", message);
        if (failure instanceof RenderException) {
            events.warning(Subject.templateOf(binding), "ApplyOverridePolicyFailed", message);
        }
    }
}
