package dev.flotilla.brake;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** Reports on each budget, frees what it no longer covers, and puts the Works that others have deleted to it. */
public final class BrakeController implements Controller {
    /** Joins the holds of one mistake into few writes. */
    private static final Duration REPORT_DELAY = Duration.ofMillis(300);

    private final Brake brake;
    private final Works works;
    private final Events events;
    private final MeterRegistry meters;
    private final InstantSource clock;
    private final WorkQueue<String> reports;
    private final WorkQueue<Key> withdrawn;

    public BrakeController(
            Brake brake, Works works, Events events, MeterRegistry meters, InstantSource clock, Dispatcher dispatcher) {
        this.brake = brake;
        this.works = works;
        this.events = events;
        this.meters = meters;
        this.clock = clock;
        reports = dispatcher.queue("deletion-budget", this::reconcile);
        withdrawn = dispatcher.queue("deleted-work", this::count);
    }

    @Override
    public void watch() {
        brake.budgets().onChange(change -> {
            reports.addAfter(change.latest().name(), REPORT_DELAY, Lane.USER);
            if (change.before() == null || change.after() == null) {
                follow(change.latest().key());
            }
        });
        works.onChange(change -> {
            if (!change.statusOnly()) {
                change.versions()
                        .forEach(work -> Marks.holdOn(work)
                                .ifPresent(hold -> reports.addAfter(hold.budget(), REPORT_DELAY, Lane.USER)));
            }
        });
    }

    /**
     * The last check before a deleted Work's copy goes, for a Work that was deleted by hand or by Kubernetes.
     *
     * @return empty if the copy may go
     */
    public Optional<Fate> objection(Work work) {
        if (!brake.stops(work)) {
            return Optional.empty();
        }
        withdrawn.add(work.key(), Lane.USER);
        return Optional.of(Marks.holdOn(work).map(Marks.Hold::fate).orElse(new Fate.Hold(Fate.Reason.UNCOUNTED)));
    }

    private void count(Key key, Run run) {
        works.find(key)
                .filter(work -> work.metadata().terminating())
                .ifPresent(work -> brake.ask(work, Fate.Cause.WORK_DELETED, run));
    }

    private void reconcile(String name, Run run) {
        Optional<DeletionBudget> budget = brake.budgets().find(Key.clusterScoped(name));
        for (Work work : brake.heldFor(name)) {
            if (budget.filter(found -> Ledger.copiesOf(found, work) > 0).isEmpty()) {
                brake.budgets().requireCaughtUp();
                // That wakes whoever wanted it deleted, to ask again.
                works.updateMetadata(work, Marks.erased(work.metadata()), run);
            }
        }
        budget.ifPresent(found -> report(found, run));
    }

    private void report(DeletionBudget budget, Run run) {
        DeletionBudget.Status status = budget.status();
        int held = brake.countHeldFor(budget.name());
        if (held < status.held()) {
            works.requireCaughtUp();
        }
        Condition tripped = condition(budget, held);
        var wanted = new DeletionBudget.Status(tripped.setIn(status.conditions()), held, status.deletions());
        brake.budgets().updateStatus(budget, new DeletionBudget(budget.metadata(), budget.spec(), wanted), run);
        var subject = Events.Subject.of(Kinds.DELETION_BUDGET, budget);
        boolean wasTripped = Condition.holds(status.conditions(), DeletionBudget.TRIPPED);
        if (tripped.holds() && !wasTripped) {
            // With its time, or a second trip would pass for a repeat of the first.
            events.warning(subject, "BrakeTripped", "At " + tripped.lastTransitionTime() + ": " + tripped.message());
        } else if (!tripped.holds() && wasTripped) {
            events.normal(subject, "BrakeReleased", tripped.message());
        }
    }

    private Condition condition(DeletionBudget budget, int held) {
        String message = held == 0
                ? "No deletion is held."
                : "More than " + budget.spec().maxDeletions() + " copies were to go within "
                        + budget.spec().windowSeconds() + " s. The rest keep running until the change is undone or"
                        + " approved; see flotilla deletions list.";
        return Condition.of(
                        DeletionBudget.TRIPPED,
                        held > 0,
                        held > 0 ? "BudgetExceeded" : "WithinBudget",
                        message,
                        clock.instant())
                .observing(budget.metadata().generation());
    }

    /** Gives a budget its gauges, or takes them from one that is gone. */
    private synchronized void follow(Key budget) {
        String name = budget.name();
        List<Gauge> gauges = List.of(
                Gauge.builder("flotilla.deletion.budget.tripped", () -> Math.min(1, brake.countHeldFor(name)))
                        .description("Whether the budget holds deletions")
                        .tag("budget", name)
                        .register(meters),
                Gauge.builder("flotilla.deletions.held", () -> brake.countHeldFor(name))
                        .description("Copies whose deletion the budget holds")
                        .tag("budget", name)
                        .register(meters));
        if (brake.budgets().peek(budget).isEmpty()) {
            gauges.forEach(meters::remove);
        }
    }
}
