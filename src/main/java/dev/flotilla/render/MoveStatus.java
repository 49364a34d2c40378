package dev.flotilla.render;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Bindings;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Says on a binding what its move waits for. */
final class MoveStatus {

    private static final Map<Fate.Reason, String> WAITS = Map.of(
            Fate.Reason.AWAITS_PURGE, "AwaitsPurge",
            Fate.Reason.AWAITS_HEALTH, "AwaitsHealth",
            Fate.Reason.BRAKED, BindingStatus.DELETION_HELD,
            Fate.Reason.JOB_FINISHING, "AwaitsJob",
            Fate.Reason.JOB_STOPPING, "AwaitsJob",
            Fate.Reason.JOB_RUNS_UNKNOWN, "JobRunsUnreadable");

    private MoveStatus() {}

    /** Empty if the fate is no wait. */
    private static String reasonOf(Fate fate) {
        return fate instanceof Fate.Hold hold ? WAITS.getOrDefault(hold.reason(), "") : "";
    }

    static void report(Bindings bindings, Binding binding, Map<String, Fate> fates, Instant now) {
        Optional<Condition> waiting = fates.entrySet().stream()
                .filter(each -> !reasonOf(each.getValue()).isEmpty())
                .findFirst()
                .map(first -> Condition.of(
                        BindingStatus.MOVE_WAITING,
                        true,
                        reasonOf(first.getValue()),
                        "The copy in " + first.getKey() + " " + first.getValue().describe() + ".",
                        now));
        bindings.report(binding, BindingStatus.MOVE_WAITING, waiting);
    }
}
