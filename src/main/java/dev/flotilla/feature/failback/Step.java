package dev.flotilla.feature.failback;

import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a rebalance policy does next for one binding.
 *
 * @param binding as it is to be written
 * @param clusters those that it starts, ends or fails in
 * @param reason that of the binding's condition; empty if it has none
 * @param due when time alone changes the answer; null if it never does
 */
@RecordBuilder
record Step(
        Purpose purpose,
        Kind kind,
        Binding binding,
        List<String> clusters,
        String reason,
        String message,
        @Nullable Instant due)
        implements StepBuilder.With {
    enum Kind {
        STAY,
        START,
        FINISH,
        UNDO
    }

    static Step idle(Binding binding, @Nullable Instant due) {
        return stay(binding, "", "", due);
    }

    static Step stay(Binding binding, String reason, String message, @Nullable Instant due) {
        return new Step(Purpose.FAILBACK, Kind.STAY, binding, List.of(), reason, message, due);
    }

    /** The binding with other clusters. The scheduler takes the term in force from the status that it is handed. */
    static Binding placed(Binding binding, List<TargetCluster> targets, String term) {
        return new Binding(
                binding.metadata(),
                binding.spec().withClusters(targets),
                binding.status().withSchedulerObservingAffinityName(term));
    }
}
