package dev.flotilla.delivery;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.member.MemberConnection;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Brings a member's objects in line with one Work, as {@link Sync} decides, and records that in the Work's status. */
public final class WorkApplier {
    private static final String AUTHOR = "delivery";
    private static final int UNAUTHORIZED = 401;

    private final Works works;
    private final Interpreter interpreter;
    private final Events events;
    private final InstantSource clock;
    private final List<Consumer<Work>> listeners = new CopyOnWriteArrayList<>();

    public WorkApplier(Works works, Interpreter interpreter, Events events, InstantSource clock) {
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
            @Nullable Unstructured vanished,
            Run run) {
        var results = new ArrayList<Applied>();
        for (int ordinal = 0; ordinal < work.manifests().size(); ordinal++) {
            var item = new WorkItem(work, ordinal);
            results.add(copies.apply(item.manifest().id())
                    .map(served -> apply(item, served, vanished, run))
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

    private Applied apply(WorkItem item, MemberConnection.Copies copies, @Nullable Unstructured vanished, Run run) {
        Key key = item.manifest().id().key();
        Optional<String> unknown = whyUnknown(copies.informer(), key);
        if (unknown.isPresent()) {
            return Applied.refused(item, Report.unchanged(item), unknown.get());
        }
        Store<Unstructured> store = copies.store();
        Sync sync = Sync.decide(item, store.find(key).orElse(null), vanished, interpreter);
        try {
            // The cache holds managed objects only. After a failure, a read is the cheaper way to find another.
            if (sync instanceof Sync.Create && item.work().refused()) {
                sync = Sync.decide(item, store.live(key).orElse(null), null, interpreter);
            }
            return carryOut(item, sync, store, run);
        } catch (ApiException refusal) {
            if (!(sync instanceof Sync.Create && refusal.conflict())) {
                return refused(item, sync, store, refusal);
            }
            sync = Sync.decide(item, store.live(key).orElseThrow(() -> refusal), null, interpreter);
        }
        try {
            return carryOut(item, sync, store, run);
        } catch (ApiException refusal) {
            return refused(item, sync, store, refusal);
        }
    }

    /** What waiting will not mend. */
    private static Optional<String> whyUnknown(Informer<Unstructured> informer, Key key) {
        return informer.synced()
                ? informer.unreadable().stream()
                        .filter(odd -> odd.id().key().equals(key))
                        .map(Unreadable::problem)
                        .findFirst()
                : informer.failure().filter(ApiException::forbidden).map(ApiException::getMessage);
    }

    private Applied carryOut(WorkItem item, Sync sync, Store<Unstructured> store, Run run) {
        if (sync instanceof Sync.Create create) {
            works.requireAlive(item.work());
            return new Applied(
                    item, written(item, store, store.create(create.object(), run)), "", true, item.previous() != null);
        }
        if (sync instanceof Sync.Update update) {
            if (!MemberObjects.isOurs(item.work(), update.observed())) {
                works.requireAlive(item.work());
            }
            Unstructured result = Updates.write(store, update, run);
            boolean wrote = !result.metadata()
                    .resourceVersion()
                    .equals(update.observed().metadata().resourceVersion());
            return new Applied(item, written(item, store, result), "", wrote, false);
        }
        if (sync instanceof Sync.Observe observe) {
            return Applied.untouched(
                    item, report(item, store, observe.observed().tree(), observe.fingerprint()));
        }
        if (sync instanceof Sync.Refuse refuse) {
            return Applied.refused(item, stillReported(item, store, refuse.ours()), refuse.why());
        }
        return Applied.untouched(item, sync instanceof Sync.Finished ? Report.unchanged(item) : Report.NONE);
    }

    private Applied refused(WorkItem item, Sync sync, Store<Unstructured> store, ApiException refusal) {
        if (refusal.conflict() || refusal.unanswered() || refusal.throttled() || refusal.code() == UNAUTHORIZED) {
            throw refusal;
        }
        Unstructured ours = sync instanceof Sync.Update update && MemberObjects.isOurs(item.work(), update.observed())
                ? update.observed()
                : null;
        boolean recreating = sync instanceof Sync.Create && item.previous() != null;
        return new Applied(item, stillReported(item, store, ours), refusal.getMessage(), false, recreating);
    }

    private Report stillReported(WorkItem item, Store<Unstructured> store, @Nullable Unstructured ours) {
        return ours == null ? Report.NONE : report(item, store, ours.tree(), "");
    }

    private Report written(WorkItem item, Store<Unstructured> store, Unstructured result) {
        ObjectNode tree = result.tree();
        return report(item, store, tree, item.fingerprint(tree, interpreter));
    }

    private Report report(WorkItem item, Store<Unstructured> store, ObjectNode observed, String fingerprint) {
        return Report.of(
                item,
                store.typeOf(item.manifest().id().key()),
                observed,
                fingerprint,
                interpreter,
                Timestamps.now(clock));
    }
}
