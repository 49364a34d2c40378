package dev.flotilla.api;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** When a workload leaves a cluster, and what it takes along. */
public record Failover(
        @Nullable OfApplication application, @Nullable OfCluster cluster) {
    public record OfApplication(
            DecisionConditions decisionConditions,
            PurgeMode purgeMode,
            @Nullable Integer gracePeriodSeconds,
            @Nullable StatePreservation statePreservation) {
        public OfApplication {
            decisionConditions = Objects.requireNonNullElse(decisionConditions, new DecisionConditions(300));
            purgeMode = Objects.requireNonNullElse(purgeMode, PurgeMode.GRACEFULLY);
            if (purgeMode.graceful() && gracePeriodSeconds == null) {
                gracePeriodSeconds = 600;
            }
        }
    }

    public record DecisionConditions(Integer tolerationSeconds) {
        public DecisionConditions {
            tolerationSeconds = Objects.requireNonNullElse(tolerationSeconds, 300);
        }
    }

    public record OfCluster(PurgeMode purgeMode, @Nullable StatePreservation statePreservation) {
        public OfCluster {
            purgeMode = Objects.requireNonNullElse(purgeMode, PurgeMode.GRACEFULLY);
        }
    }

    public record StatePreservation(List<StateRule> rules) {}

    public record StateRule(String aliasLabelName, String jsonPath) {}
}
