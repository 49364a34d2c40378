package dev.flotilla.delivery;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.Comparison;
import dev.flotilla.drift.DriftRules;
import dev.flotilla.fate.Recreation;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.recovery.Custodian;
import dev.flotilla.recovery.Recovery;
import dev.flotilla.recovery.Verdict;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Carries out, in one run, what {@link Sync} decides for one manifest. */
final class ManifestApplier {
    private static final int UNAUTHORIZED = 401;

    private final WorkItem item;
    private final Work work;
    private final MemberConnection.Copies copies;
    private final Store<Unstructured> store;
    private final Custodian custodian;
    private final Works works;
    private final Interpreter interpreter;
    private final Repairs repairs;
    private final InstantSource clock;
    private final Run run;

    ManifestApplier(
            WorkItem item,
            MemberConnection.Copies copies,
            Custodian custodian,
            Works works,
            Interpreter interpreter,
            Repairs repairs,
            InstantSource clock,
            Run run) {
        this.item = item;
        this.work = item.work();
        this.copies = copies;
        this.store = copies.store();
        this.custodian = custodian;
        this.works = works;
        this.interpreter = interpreter;
        this.repairs = repairs;
        this.clock = clock;
        this.run = run;
    }

    /** @param vanished see {@link Sync#decide} */
    Applied apply(@Nullable Unstructured vanished) {
        Key key = item.manifest().id().key();
        Optional<String> unknown = whyUnknown(copies.informer(), key);
        if (unknown.isPresent()) {
            return Applied.refused(item, Report.unchanged(item), unknown.get());
        }
        Sync sync = Sync.decide(item, store.find(key).orElse(null), vanished, this::titleTo, interpreter);
        try {
            // The cache holds managed objects only. A write would find any other, but may be held or have failed.
            if (sync instanceof Sync.Create && (work.refused() || isHeld())) {
                sync = Sync.decide(item, store.live(key).orElse(null), null, this::titleTo, interpreter);
            }
            return carryOut(sync);
        } catch (ApiException refusal) {
            if (!(sync instanceof Sync.Create && refusal.conflict())) {
                return refused(sync, refusal);
            }
            sync = Sync.decide(item, store.live(key).orElseThrow(() -> refusal), null, this::titleTo, interpreter);
        }
        try {
            return carryOut(sync);
        } catch (ApiException refusal) {
            return refused(sync, refusal);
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

    /** A copy that another Work of this hub holds, or an earlier run of the same Job, is nobody's to inherit. */
    private Verdict.Title titleTo(Unstructured copy) {
        boolean known = (!work.templateUid().isEmpty()
                        && work.templateUid().equals(copy.metadata().annotation(Annotations.TEMPLATE_UID)))
                || works.holding(copy.id(), work.cluster()).stream()
                        .anyMatch(other -> MemberObjects.isOurs(other, copy));
        return known
                ? Verdict.Title.UNKNOWN
                : custodian
                        .fresh(copies.server())
                        .titleTo(
                                copy.metadata(),
                                MemberObjects.mayOverwrite(item.manifest().tree()));
    }

    private boolean isHeld() {
        return custodian.verdict(copies.server()).held();
    }

    private Applied carryOut(Sync sync) {
        if (sync instanceof Sync.Create create) {
            return create(create.object());
        }
        if (sync instanceof Sync.Update update) {
            return update(update);
        }
        if (sync instanceof Sync.Observe observe) {
            return Applied.untouched(item, report(observe.observed().tree(), observe.fingerprint()));
        }
        if (sync instanceof Sync.Refuse refuse) {
            return Applied.refused(item, stillReported(refuse.ours()), refuse.why());
        }
        return Applied.untouched(item, sync instanceof Sync.Finished ? Report.unchanged(item) : Report.NONE);
    }

    private Applied create(ObjectNode object) {
        if (isHeld()) {
            return Applied.refused(item, Report.NONE, Recovery.Action.CREATE.message());
        }
        Work.ManifestStatus previous = item.previous();
        List<Drift> drift = previous != null && work.upToDate() ? List.of(Drift.MISSING) : List.of();
        if (previous != null && repairs.mustWait(work, drift, run)) {
            return Applied.untouched(item, Report.missing(previous));
        }
        works.requireAlive(work);
        custodian.noteWrite();
        Unstructured created = Creations.write(store, work, object, run);
        if (!drift.isEmpty()) {
            repairs.made(work, drift);
        }
        return new Applied(item, asItIs(created), "", true, previous != null);
    }

    private Applied update(Sync.Update update) {
        Unstructured observed = update.observed();
        boolean ours = MemberObjects.isOurs(work, observed);
        if (!ours) {
            works.requireAlive(work);
        }
        ObjectNode live = Updates.inspect(store, observed);
        DriftRules rules = item.rules();
        boolean delivered = ours && MemberObjects.isDelivered(item, observed);
        var comparison = new Comparison(update.object(), live, rules, delivered);
        List<Drift> reverted = delivered ? comparison.reverted() : List.of();
        repairs.left(work, comparison.reported());
        var ownership = new Ownership(live, update.takeover(), rules.ownsWhole(), comparison.conceded());
        if (isHeld()) {
            return held(observed, ours, Updates.preview(copies, live, ownership.merged(comparison.object())));
        }
        if (delivered && rules.onlyReports() && reverted.isEmpty()) {
            return Applied.untouched(item, asItIs(observed).with(comparison.reported()));
        }
        if (repairs.mustWait(work, reverted, run)) {
            return Applied.untouched(item, stillReported(observed).with(reverted));
        }
        custodian.noteWrite();
        Unstructured result = Updates.write(store, observed, ownership, comparison.object(), run);
        boolean wrote =
                !result.metadata().resourceVersion().equals(observed.metadata().resourceVersion());
        if (wrote && !reverted.isEmpty()) {
            repairs.made(work, reverted);
        }
        return new Applied(item, asItIs(result).with(comparison.reported()), "", wrote, false);
    }

    private Applied held(Unstructured observed, boolean ours, List<Drift> differences) {
        Report report = report(observed.tree(), "").with(differences);
        if (ours && differences.isEmpty()) {
            return Applied.untouched(item, report);
        }
        return Applied.refused(item, report, (ours ? Recovery.Action.CHANGE : Recovery.Action.TAKE_OVER).message());
    }

    private Applied refused(Sync sync, ApiException refusal) {
        if (refusal.conflict() || refusal.unanswered() || refusal.throttled() || refusal.code() == UNAUTHORIZED) {
            throw refusal;
        }
        Unstructured ours = sync instanceof Sync.Update update && MemberObjects.isOurs(work, update.observed())
                ? update.observed()
                : null;
        if (ours != null
                && refusal.invalid()
                && Recreation.isPredecessors(item.manifest().tree(), ours)) {
            return recreate(ours, refusal);
        }
        boolean recreating = sync instanceof Sync.Create && item.previous() != null;
        return new Applied(item, stillReported(ours), refusal.getMessage(), false, recreating);
    }

    private Applied recreate(Unstructured copy, ApiException refusal) {
        Optional<String> objection = Recreation.objection(item.manifest().tree(), copy);
        if (objection.isPresent()) {
            return Applied.refused(
                    item,
                    stillReported(copy),
                    "the copy is not made anew as its template was, since " + objection.get()
                            + "; to have it made anew, delete it in the member: " + refusal.getMessage());
        }
        if (custodian.fresh(copies.server()).held()) {
            return Applied.refused(
                    item,
                    stillReported(copy),
                    Recovery.Action.CHANGE.message() + " by making it anew: " + refusal.getMessage());
        }
        works.requireLatest(work);
        custodian.noteWrite();
        return Creations.makeWay(copies, item, copy)
                ? Applied.refused(item, Report.NONE, Sync.MAKING_WAY)
                : Applied.refused(item, stillReported(copy), refusal.getMessage());
    }

    /** With no fingerprint, so that the next run compares it again. */
    private Report stillReported(@Nullable Unstructured ours) {
        return ours == null ? Report.NONE : report(ours.tree(), "");
    }

    /** For a copy that needs no write for as long as it stays like this. */
    private Report asItIs(Unstructured copy) {
        ObjectNode tree = copy.tree();
        return report(tree, item.fingerprint(tree, interpreter));
    }

    private Report report(ObjectNode observed, String fingerprint) {
        return Report.of(item, copies.informer().type(), observed, fingerprint, interpreter, Timestamps.now(clock));
    }
}
