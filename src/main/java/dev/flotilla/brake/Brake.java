package dev.flotilla.brake;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Run;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** The hub's deletion budgets, which whoever is about to delete a copy's Work must ask. */
public final class Brake {
    /** No namespace, which other groups are named for, has this name. */
    private static final String COUNTING = "/deletion-budgets";

    private final Store<DeletionBudget> budgets;
    private final Works works;
    private final Dispatcher dispatcher;
    private final InstantSource clock;
    private final Index<Work, String, Key> heldByBudget;
    private final Index<Work, String, Key> heldByCluster;

    public Brake(ApiServer hub, InformerRegistry registry, Works works, Dispatcher dispatcher, InstantSource clock) {
        this.budgets = new Store<>(hub, registry, DeletionBudget.class, Kinds.DELETION_BUDGET);
        this.works = works;
        this.dispatcher = dispatcher;
        this.clock = clock;
        heldByBudget = works.index(
                work -> Marks.holdOn(work).map(Marks.Hold::budget).stream().toList());
        heldByCluster = works.index(work -> Marks.isHeld(work) ? List.of(work.cluster()) : List.of());
    }

    public Store<DeletionBudget> budgets() {
        return budgets;
    }

    /** Whether there is any budget. */
    public boolean isFitted() {
        return !budgets.cached().isEmpty();
    }

    /** Whether a cached budget counts a Work's copies. */
    public boolean covers(Work work) {
        return budgets.cached().stream().anyMatch(budget -> Ledger.copiesOf(budget, work) > 0);
    }

    public List<Work> heldFor(String budget) {
        return works.peek(heldByBudget.get(budget));
    }

    public int countHeldFor(String budget) {
        return heldByBudget.count(budget);
    }

    public boolean holdsAnyOn(String cluster) {
        return heldByCluster.count(cluster) > 0;
    }

    /** Whether the copies of a Work that is being deleted have yet to pass. Anyone may have deleted it. */
    public boolean stops(Work withdrawn) {
        return !Marks.is(withdrawn, Marks.CLEARED) && !over(withdrawn).isEmpty();
    }

    /**
     * Counts a Work's deletion on the hub, or else holds it.
     *
     * @return the Work as marked, which may be deleted unless it {@link Marks#isHeld is held}
     */
    public Work ask(Work work, Fate.Cause cause, Run run) {
        if (over(work).isEmpty()) {
            return works.updateMetadata(work, Marks.erased(work.metadata()), run);
        }
        if (Marks.is(work, Marks.APPROVED)) {
            Marks.approvalOn(work).ifPresent(hold -> forgive(hold, run));
            return works.updateMetadata(work, Marks.cleared(work.metadata()), run);
        }
        Work held = holdIfTripped(work, cause, run);
        return Marks.isHeld(held) || Marks.is(held, Marks.CLEARED)
                ? held
                : dispatcher.exclusively(COUNTING, () -> count(held, cause, run));
    }

    /** Lets a Work pass uncounted, since its deletion loses nothing. */
    public Work excuse(Work work, Run run) {
        Meta metadata = work.metadata();
        return works.updateMetadata(work, over(work).isEmpty() ? Marks.erased(metadata) : Marks.cleared(metadata), run);
    }

    /** Counts nothing, and so suits a Work that has to wait anyway. An approval is kept for when its turn comes. */
    public Work holdIfTripped(Work work, Fate.Cause cause, Run run) {
        List<String> names = over(work).stream().map(DeletionBudget::name).toList();
        if (names.isEmpty() || Marks.is(work, Marks.APPROVED) || Marks.is(work, Marks.CLEARED)) {
            return work;
        }
        if (Marks.holdOn(work).filter(hold -> names.contains(hold.budget())).isPresent()) {
            return work;
        }
        works.requireCaughtUp();
        return names.stream()
                .filter(name -> countHeldFor(name) > 0)
                .findFirst()
                .map(name -> hold(work, name, cause, run))
                .orElseGet(() -> works.updateMetadata(work, Marks.erased(work.metadata()), run));
    }

    /** Each write carries the version that was counted on, so no two leaders can spend the same room. */
    private Work count(Work work, Fate.Cause cause, Run run) {
        var charged = new LinkedHashMap<DeletionBudget, DeletionBudget>();
        for (DeletionBudget budget : over(work)) {
            Optional<DeletionBudget> next =
                    Ledger.charged(budget, work.metadata().uid(), Ledger.copiesOf(budget, work), now());
            if (next.isEmpty() || countHeldFor(budget.name()) > 0) {
                return hold(work, budget.name(), cause, run);
            }
            charged.put(budget, next.get());
        }
        charged.forEach((before, after) -> budgets.updateStatus(before, after, run));
        return works.updateMetadata(work, Marks.cleared(work.metadata()), run);
    }

    private Work hold(Work work, String budget, Fate.Cause cause, Run run) {
        return works.updateMetadata(work, Marks.held(work.metadata(), new Marks.Hold(budget, cause, now())), run);
    }

    private void forgive(Marks.Hold hold, Run run) {
        budgets.find(Key.clusterScoped(hold.budget()))
                .ifPresent(budget -> budgets.updateStatus(budget, Ledger.forgiven(budget, hold.since()), run));
    }

    /** The budgets that count a Work, in name order. It throws while one may be unknown. */
    private List<DeletionBudget> over(Work work) {
        budgets.requireCaughtUp();
        return budgets.all().stream()
                .filter(budget -> Ledger.copiesOf(budget, work) > 0)
                .sorted(Comparator.comparing(DeletionBudget::name))
                .toList();
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
