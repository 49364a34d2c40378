package dev.flotilla.delivery;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.member.PodWatch;
import dev.flotilla.recovery.Custodian;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings a member's objects in line with one Work, as {@link Sync} decides, and records that in the Work's status. */
public final class WorkApplier {
    private static final String AUTHOR = "delivery";

    private final Works works;
    private final Interpreter interpreter;
    private final Repairs repairs;
    private final Events events;
    private final InstantSource clock;
    private final List<Consumer<Work>> listeners = new CopyOnWriteArrayList<>();

    public WorkApplier(Works works, Interpreter interpreter, Repairs repairs, Events events, InstantSource clock) {
        this.repairs = repairs;
        this.works = works;
        this.interpreter = interpreter;
        this.events = events;
        this.clock = clock;
    }

    /** Hears of each Work whose new spec has just been written to its member. */
    public void onDelivered(Consumer<Work> listener) {
        listeners.add(listener);
    }

    /**
     * Trouble with the connection or a stale cache is only thrown; any other failure is recorded first.
     *
     * @param copies empty for a kind that the member does not serve
     * @param vanished see {@link Sync#decide}
     */
    void apply(
            Work work,
            Function<ObjectId, Optional<MemberConnection.Copies>> copies,
            Optional<PodWatch> pods,
            Custodian custodian,
            @Nullable Unstructured vanished,
            Run run) {
        var results = new ArrayList<Applied>();
        for (int ordinal = 0; ordinal < work.manifests().size(); ordinal++) {
            var item = new WorkItem(work, ordinal);
            results.add(copies.apply(item.manifest().id())
                    .map(served -> withTroubles(
                            new ManifestApplier(item, served, custodian, works, interpreter, repairs, clock, run)
                                    .apply(vanished),
                            served,
                            pods))
                    .orElseGet(() -> Applied.refused(
                            item,
                            Report.unchanged(item),
                            "the cluster does not serve " + item.manifest().id().gvk())));
        }
        Work.Status status = Applied.statusOf(work, results, Timestamps.now(clock));
        if (!status.equals(work.status())) {
            works.status().submit(work, AUTHOR, stored -> stored.withStatus(status));
            if (results.stream()
                    .anyMatch(result ->
                            result.item().isFinishedJob(result.report().status()))) {
                works.status().hurry(work.key());
            }
        }
        WorkEvents.announce(events, work, results, status);
        if (!work.upToDate() && results.stream().anyMatch(Applied::wrote)) {
            listeners.forEach(listener -> listener.accept(work));
        }
        for (Applied result : results) {
            Report.FailedRead failedRead = result.report().failedRead();
            if (!result.problem().isEmpty() || failedRead != null) {
                throw new DeliveryException(failedRead == null ? result.problem() : failedRead.message());
            }
        }
    }

    private static Applied withTroubles(Applied result, MemberConnection.Copies copies, Optional<PodWatch> pods) {
        Key key = result.item().manifest().id().key();
        return pods.flatMap(watch -> watch.troublesOf(key, () -> copies.store().peek(key)))
                .map(troubles -> result.with(result.report().withTroubles(troubles)))
                .orElse(result);
    }

    void forget(Key work) {
        repairs.forget(work);
    }
}
