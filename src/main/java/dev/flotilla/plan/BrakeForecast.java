package dev.flotilla.plan;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.work.Binding;
import dev.flotilla.brake.Ledger;
import dev.flotilla.brake.Needless;
import dev.flotilla.fate.Copy;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Predicts which deletion budgets a change would trip. */
final class BrakeForecast {
    private BrakeForecast() {}

    /** A budget keeps its count when it is edited. */
    static DeletionBudget edited(DeletionBudget old, DeletionBudget changed) {
        return new DeletionBudget(old.metadata(), changed.spec(), old.status());
    }

    /** A sentence for each budget that would hold deletions. */
    static List<String> of(Plan before, Plan after, List<Difference.Effect> effects, Instant now) {
        if (after.snapshot().budgets().isEmpty()) {
            return List.of();
        }
        List<Unstructured> losses = effects.stream()
                .flatMap(effect -> losses(before, after, effect))
                .toList();
        return after.snapshot().budgets().stream()
                .sorted(Comparator.comparing(DeletionBudget::name))
                .flatMap(budget -> verdict(budget, losses, now).stream())
                .toList();
    }

    private static Optional<String> verdict(DeletionBudget budget, List<Unstructured> losses, Instant now) {
        long counted = losses.stream()
                .filter(template -> Ledger.selects(
                        budget, template.id(), template.metadata().labels()))
                .count();
        boolean tripped = Condition.holds(budget.status().conditions(), DeletionBudget.TRIPPED);
        int room = tripped ? 0 : Ledger.room(budget, now);
        return counted <= room
                ? Optional.empty()
                : Optional.of(budget + (tripped ? " has tripped" : " would trip") + ", and hold " + (counted - room)
                        + " of the " + counted + " deletions that it counts.");
    }

    /** The template, once for each copy of it that would go unreplaced. */
    private static Stream<Unstructured> losses(Plan before, Plan after, Difference.Effect effect) {
        Set<String> emptied = effect.copies().stream()
                .filter(change -> change.action() == Difference.Action.DELETE)
                .map(Difference.CopyChange::cluster)
                .collect(Collectors.toSet());
        if (emptied.isEmpty()) {
            return Stream.empty();
        }
        Outcome outcome = after.outcome(effect.template()).orElseThrow();
        Binding binding = outcome.binding();
        List<Copy> earlier = before.copiesAfter(effect.template());
        List<Copy> leaving = earlier.stream()
                .filter(copy -> emptied.contains(copy.cluster()))
                .toList();
        // As everywhere in a plan, what is written is taken to turn healthy.
        List<Copy> copies = Stream.concat(after.copiesAfter(effect.template()).stream(), leaving.stream())
                .map(BrakeForecast::asHoped)
                .toList();
        Set<String> newcomers = copies.stream().map(Copy::cluster).collect(Collectors.toCollection(HashSet::new));
        earlier.forEach(copy -> newcomers.remove(copy.cluster()));
        return leaving.stream()
                .filter(copy ->
                        binding == null || !Needless.is(asHoped(copy), binding, copies, newcomers, name -> true))
                .map(copy -> outcome.template());
    }

    private static Copy asHoped(Copy copy) {
        return new Copy(
                copy.object(),
                copy.cluster(),
                copy.share(),
                copy.withdrawn(),
                copy.preserved(),
                copy.bound(),
                null,
                Forecast.AS_HOPED,
                null,
                null);
    }
}
