package dev.flotilla.admin.rest;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import java.util.Optional;

/** Where a rollout stands. {@code reason} and {@code message} are as in the binding's RolledOut condition. */
public record RolloutSummary(
        ObjectId template, Key policy, String reason, String message, int stable, int target, String stage) {

    static RolloutSummary of(RolloutRecord.State state, Optional<Binding> binding) {
        // The condition follows the record a moment later.
        String message = binding.flatMap(found -> Condition.find(found.status().conditions(), BindingStatus.ROLLED_OUT))
                .filter(condition -> condition.reason().equals(state.reason()))
                .map(Condition::message)
                .orElse(state.failure());
        return new RolloutSummary(
                state.template(),
                state.policy(),
                state.reason(),
                message,
                state.stable(),
                state.target(),
                state.stage());
    }
}
