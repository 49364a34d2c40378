package dev.flotilla.scheduler;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.Shares;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the scheduler makes of a binding: its spec, its part of the status, and the reasons. */
public final class Decision {
    public static final String SUCCESS = "Success";
    public static final String NO_CLUSTER_FIT = "NoClusterFit";
    public static final String UNSCHEDULABLE = "Unschedulable";
    public static final String SCHEDULER_ERROR = "SchedulerError";

    private final Binding binding;
    private final @Nullable Condition scheduled;
    private final @Nullable Instant scheduledAt;
    private final String affinityName;
    private final Supplier<Account> account;

    Decision(
            Binding binding,
            @Nullable Condition scheduled,
            @Nullable Instant scheduledAt,
            String affinityName,
            Supplier<Account> account) {
        this.binding = binding;
        this.scheduled = scheduled;
        this.scheduledAt = scheduledAt;
        this.affinityName = affinityName;
        this.account = account;
    }

    /** The input with its clusters and applied placement as decided, and its status as it was. */
    public Binding binding() {
        return binding;
    }

    /** Sets the Scheduled condition, the time of scheduling and the affinity term in force, and nothing else. */
    public BindingStatus applyTo(BindingStatus status) {
        if (scheduled == null) {
            return status;
        }
        // A success that another scheduler worded differently is not worth a write.
        boolean stands = scheduled.holds() && Condition.holds(status.conditions(), BindingStatus.SCHEDULED);
        return new BindingStatus(
                status.schedulerObservedGeneration(),
                affinityName,
                scheduledAt,
                stands ? status.conditions() : scheduled.setIn(status.conditions()),
                status.aggregatedStatus());
    }

    public boolean placed() {
        return scheduled != null && scheduled.holds();
    }

    /** The Scheduled condition's reason; empty for a binding that is not this scheduler's to place. */
    public String reason() {
        return scheduled == null ? "" : scheduled.reason();
    }

    /** Where the binding went, or why it could not be placed. */
    public String message() {
        if (scheduled == null) {
            return account().trigger();
        }
        if (!scheduled.holds()) {
            return scheduled.message();
        }
        List<TargetCluster> clusters = binding.spec().clusters();
        if (clusters.isEmpty()) {
            return "there are no replicas to place";
        }
        boolean counted = Shares.counted(binding.spec());
        return clusters.stream()
                .map(target -> target.name() + (counted ? "=" + target.replicas() : ""))
                .collect(Collectors.joining(", ", "placed on ", ""));
    }

    /** This decision, made on an intermediate result, as a decision on the binding that was asked about. */
    Decision over(Binding original) {
        return new Decision(binding.withStatus(original.status()), scheduled, scheduledAt, affinityName, account);
    }

    /** Worked out on each call, so that deciding pays nothing for it. */
    public Account account() {
        return account.get();
    }
}
