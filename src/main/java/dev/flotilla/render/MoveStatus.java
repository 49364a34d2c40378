package dev.flotilla.render;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Bindings;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Says on a binding what its move waits for. */
final class MoveStatus {
    private static final String AUTHOR = "render";

    private MoveStatus() {}

    static void report(Bindings bindings, Binding binding, Map<String, Fate> fates, Instant now) {
        Optional<Condition> waiting = fates.entrySet().stream()
                .filter(each -> each.getValue().isHeldFor(Fate.Reason.AWAITS_PURGE)
                        || each.getValue().isHeldFor(Fate.Reason.AWAITS_HEALTH))
                .findFirst()
                .map(first -> Condition.of(
                        BindingStatus.MOVE_WAITING,
                        true,
                        first.getValue().isHeldFor(Fate.Reason.AWAITS_PURGE) ? "AwaitsPurge" : "AwaitsHealth",
                        "The copy in " + first.getKey() + " " + first.getValue().describe() + ".",
                        now));
        UnaryOperator<Binding> change = stored -> stored.withStatus(stored.status()
                .withConditions(waiting.map(
                                condition -> condition.setIn(stored.status().conditions()))
                        .orElseGet(() -> Condition.without(stored.status().conditions(), BindingStatus.MOVE_WAITING))));
        Binding current = bindings.status().view(binding.key()).orElse(binding);
        if (!change.apply(current).status().equals(current.status())) {
            bindings.status().submit(binding, AUTHOR, change);
        }
    }
}
