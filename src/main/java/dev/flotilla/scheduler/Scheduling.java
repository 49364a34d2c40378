package dev.flotilla.scheduler;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that the scheduler decides for one binding: {@link Placer}'s answer, and what the gates say to it. */
public final class Scheduling {
    public static final String QUOTA_EXCEEDED = "QuotaExceeded";

    /**
     * What is to be written.
     *
     * @param binding with the status that it came with
     * @param status with the scheduler's part as decided; null if the binding is another scheduler's
     * @param decision null unless the binding was up for placing
     * @param objection a gate's, for which the binding keeps the clusters that it had; empty if there is none
     */
    public record Result(
            Binding binding,
            @Nullable BindingStatus status,
            @Nullable Decision decision,
            String objection) {
        /** Why it is not placed as it asks. */
        public Optional<String> obstacle() {
            if (!objection.isEmpty()) {
                return Optional.of(objection);
            }
            return Optional.ofNullable(decision).filter(made -> !made.placed()).map(Decision::message);
        }
    }

    private final Placer placer;
    private final List<SchedulerGate> gates;

    public Scheduling(Placer placer, List<SchedulerGate> gates) {
        this.placer = placer;
        this.gates = List.copyOf(gates);
    }

    /** Whether the answer depends on the other bindings of its namespace, which must then be decided one by one. */
    public boolean dependsOnOthers(Binding binding) {
        return binding.spec().workloadAffinityGroups() != null
                || !gatesOf(binding).isEmpty();
    }

    /**
     * Decides.
     *
     * @param stored the version that {@code wanted} was made from; null for a new binding
     * @param peers at least the bindings that share one of its {@link PeerGroups}
     * @throws RefusedException if a gate objects even to the clusters that it has, since each replica now asks for more
     */
    public Result decide(
            @Nullable Binding stored, Binding wanted, Fleet fleet, Collection<Binding> peers, Instant now) {
        if (wanted.spec().placement() != null && !wanted.oursToSchedule()) {
            return new Result(wanted, null, null, "");
        }
        if (!wanted.oursToSchedule() || !wanted.claimed()) {
            // A binding that no policy stands behind keeps its clusters for as long as they exist.
            BindingSpec remaining =
                    wanted.spec().withClusters(fleet.surviving(wanted.spec().clusters()));
            return new Result(wanted.withSpec(remaining), wanted.status(), null, "");
        }
        Decision decision = placer.decide(wanted, fleet, peers, now);
        // Even a binding that keeps its clusters may now ask more of them.
        String objection = objection(stored, decision.binding()).orElse("");
        if (objection.isEmpty()) {
            return new Result(decision.binding(), decision.applyTo(wanted.status()), decision, "");
        }
        if (stored != null
                && objection(
                                stored,
                                wanted.withSpec(
                                        wanted.spec().withClusters(stored.spec().clusters())))
                        .isPresent()) {
            throw new RefusedException("ApplyPolicyFailed", objection);
        }
        Condition refused = Condition.of(BindingStatus.SCHEDULED, false, QUOTA_EXCEEDED, objection, now);
        return new Result(
                wanted,
                wanted.status().withConditions(refused.setIn(wanted.status().conditions())),
                decision,
                objection);
    }

    private Optional<String> objection(@Nullable Binding stored, Binding placed) {
        return gatesOf(placed).stream()
                .flatMap(gate -> gate.objection(stored, placed).stream())
                .findFirst();
    }

    private List<SchedulerGate> gatesOf(Binding binding) {
        return gates.stream()
                .filter(gate -> gate.guards(binding.key().namespace()))
                .toList();
    }
}
