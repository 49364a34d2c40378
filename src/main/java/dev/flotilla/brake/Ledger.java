package dev.flotilla.brake;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.work.Work;
import dev.flotilla.matching.ResourceSelectors;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides what a budget counts, and whether it has room. */
public final class Ledger {
    private Ledger() {}

    public static boolean selects(DeletionBudget budget, ObjectId object, Map<String, String> labels) {
        List<ResourceSelector> selectors = budget.spec().resourceSelectors();
        // Endpoints come and go with pods, and to hold a dead member's would send traffic nowhere.
        boolean endpoints = object.gvk().equals(Kinds.ENDPOINT_SLICE.gvk()) && Labels.marksRelayedSlice(labels);
        return !budget.metadata().terminating()
                && !endpoints
                && (selectors.isEmpty()
                        || ResourceSelectors.specificity(selectors, "", object, labels) > ResourceSelectors.NO_MATCH);
    }

    /** How many more copies may go now, if the brake has not tripped. */
    public static int room(DeletionBudget budget, Instant now) {
        return Math.max(0, budget.spec().maxDeletions() - copiesIn(recent(budget, now)));
    }

    /** How many of a Work's copies it counts. They are judged by their own labels, since the template may be gone. */
    static int copiesOf(DeletionBudget budget, Work work) {
        return (int) work.manifests().stream()
                .filter(manifest -> selects(
                        budget, manifest.id(), Json.strings(manifest.tree().at("/metadata/labels"))))
                .count();
    }

    /** The budget with a Work's deletion counted, once however often it is asked; empty if that is too many. */
    static Optional<DeletionBudget> charged(DeletionBudget budget, String work, int copies, Instant now) {
        var deletions = new ArrayList<>(recent(budget, now));
        deletions.removeIf(deletion -> deletion.work().equals(work));
        deletions.add(new DeletionBudget.Deletion(work, copies, now));
        return copiesIn(deletions) <= budget.spec().maxDeletions()
                ? Optional.of(budget.withDeletions(deletions))
                : Optional.empty();
    }

    /** Whoever approves a held deletion has accepted those that led to the hold too. */
    static DeletionBudget forgiven(DeletionBudget budget, Instant heldSince) {
        return budget.withDeletions(budget.status().deletions().stream()
                .filter(deletion -> deletion.time().isAfter(heldSince))
                .toList());
    }

    private static List<DeletionBudget.Deletion> recent(DeletionBudget budget, Instant now) {
        Instant start = now.minusSeconds(budget.spec().windowSeconds());
        return budget.status().deletions().stream()
                .filter(deletion -> deletion.time().isAfter(start))
                .toList();
    }

    private static int copiesIn(List<DeletionBudget.Deletion> deletions) {
        return deletions.stream().mapToInt(DeletionBudget.Deletion::copies).sum();
    }
}
