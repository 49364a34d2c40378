package dev.flotilla.delivery;

import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.DriftRules;
import dev.flotilla.fate.Recreation;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.recovery.Verdict;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** What to do in a member about one manifest of a Work. */
sealed interface Sync {
    String MAKING_WAY =
            "its template was made anew with a field that cannot change, so the copy is being made anew too";

    record Create(ObjectNode object) implements Sync {}

    /** {@code takeover} says that the object is not ours so far. */
    record Update(Unstructured observed, ObjectNode object, boolean takeover) implements Sync {}

    /** Nothing is to be written, and the object's status is reported. */
    record Observe(Unstructured observed, String fingerprint) implements Sync {}

    /** A Job finished and was deleted. It is not run again, and its last report stands. */
    record Finished() implements Sync {}

    /** Dispatch is suspended, and the member has nothing of ours. */
    record Idle() implements Sync {}

    /** It may not, or cannot, be written.
     *
     * @param ours the member's object, if it is ours, so that its status is still reported */
    record Refuse(String why, @Nullable Unstructured ours) implements Sync {}

    /**
     * Decides.
     *
     * @param observed the member's object of that name; null if it has none
     * @param vanished the Work's Job, if it finished and was deleted before the Work could record that
     * @param titles is asked only about a managed copy that is not this Work's
     */
    static Sync decide(
            WorkItem item,
            @Nullable Unstructured observed,
            @Nullable Unstructured vanished,
            Function<Unstructured, Verdict.Title> titles,
            Interpreter interpreter) {
        Work work = item.work();
        try {
            item.rules();
        } catch (IllegalArgumentException malformed) {
            return new Refuse(String.valueOf(malformed.getMessage()), null);
        }
        if (observed != null) {
            return ofExisting(item, observed, titles, interpreter);
        }
        if (vanished != null
                && MemberObjects.isOurs(work, vanished)
                && !Recreation.isPredecessors(item.manifest().tree(), vanished)) {
            return new Observe(vanished, "");
        }
        if (item.isFinishedJob(item.previous())) {
            return new Finished();
        }
        return work.spec().suspendDispatching() ? new Idle() : new Create(MemberObjects.desired(item));
    }

    private static Sync ofExisting(
            WorkItem item,
            Unstructured observed,
            Function<Unstructured, Verdict.Title> titles,
            Interpreter interpreter) {
        Work work = item.work();
        boolean ours = MemberObjects.isOurs(work, observed);
        String recorded = Optional.ofNullable(item.previous())
                .map(Work.ManifestStatus::fingerprint)
                .orElse("");
        if (work.spec().suspendDispatching()) {
            return ours ? new Observe(observed, recorded) : new Idle();
        }
        Verdict.Title title = ours || !observed.metadata().label(Labels.MANAGED).equals("true")
                ? Verdict.Title.UNKNOWN
                : titles.apply(observed);
        if (title == Verdict.Title.FOREIGN) {
            return new Refuse(
                    Work.NAME_TAKEN
                            + ", but another one does; if this hub replaces it, run `flotilla recovery accept --cluster "
                            + work.cluster() + "`",
                    null);
        }
        boolean takeover = !ours && title != Verdict.Title.INHERITED && !MemberObjects.wasLeftBehind(work, observed);
        if (takeover && !MemberObjects.mayOverwrite(item.manifest().tree())) {
            return new Refuse(Work.NAME_TAKEN + "; set conflictResolution: Overwrite to take it over", null);
        }
        if (observed.metadata().terminating()
                && Recreation.isPredecessors(item.manifest().tree(), observed)) {
            return new Refuse(MAKING_WAY, null);
        }
        ObjectNode theirs = observed.tree();
        boolean unchanged = !recorded.isEmpty() && recorded.equals(item.fingerprint(theirs, interpreter));
        if (unchanged && !owesPort(item, theirs, interpreter)) {
            return new Observe(observed, recorded);
        }
        ObjectNode merged = MemberObjects.desired(item);
        HubChoices.keepMembers(work, merged, theirs);
        FixedFields.keepMembers(merged, theirs);
        try {
            merged = interpreter.retain(merged, theirs);
        } catch (InterpreterException failure) {
            return new Refuse(String.valueOf(failure.getMessage()), ours ? observed : null);
        }
        if (!ObjectId.of(merged).equals(item.manifest().id())) {
            return new Refuse(
                    "its Retain rule changed the object's apiVersion, kind, namespace or name", ours ? observed : null);
        }
        MemberObjects.resize(merged, item.manifest().tree(), theirs);
        // A null would claim the field, and erase what the member has put there.
        merged.removeNulls();
        return new Update(observed, merged, takeover);
    }

    /** A drift policy, or a script, may leave any port to the member. */
    private static boolean owesPort(WorkItem item, ObjectNode observed, Interpreter interpreter) {
        return HubChoices.lacksWrittenPort(item, observed)
                && item.rules().equals(DriftRules.DEFAULT)
                && interpreter
                        .source(item.manifest().id().gvk(), Operation.RETAIN)
                        .filter(source -> source.origin() != Source.Origin.BUILT_IN)
                        .isEmpty();
    }
}
