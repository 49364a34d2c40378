package dev.flotilla.scheduler;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.Shares;
import java.time.Instant;

/** Why scheduling runs. A Divided workload stays where it is for as long as none of these holds. */
enum Trigger {
    RESCHEDULE("a reschedule was asked for"),
    PLACEMENT("the placement is new or was edited"),
    CLUSTER_LOST("one of its clusters is gone or being deleted"),
    REPLICAS("its clusters do not hold the replicas asked for"),
    RETRY("the last attempt failed"),
    FOLLOWS_FLEET("it is not divided, so it follows the fleet"),
    NONE("nothing calls for scheduling, so the last result stands");

    private final String description;

    Trigger(String description) {
        this.description = description;
    }

    static Trigger of(Binding binding, Placement placement, boolean placementChanged, boolean clusterLost) {
        BindingSpec spec = binding.spec();
        Instant asked = spec.rescheduleTriggeredAt();
        Instant last = binding.status().lastScheduledTime();
        if (asked != null && last != null && asked.isAfter(last)) {
            return RESCHEDULE;
        }
        if (placementChanged) {
            return PLACEMENT;
        }
        if (clusterLost) {
            return CLUSTER_LOST;
        }
        if (placement.divided() && spec.workload() && !holdsItsReplicas(spec)) {
            return REPLICAS;
        }
        if (Condition.find(binding.status().conditions(), BindingStatus.SCHEDULED)
                .filter(each -> !each.holds())
                .isPresent()) {
            return RETRY;
        }
        return followsFleet(spec, placement) ? FOLLOWS_FLEET : NONE;
    }

    static boolean followsFleet(BindingSpec spec, Placement placement) {
        return !placement.divided() || !spec.workload();
    }

    String description() {
        return description;
    }

    private static boolean holdsItsReplicas(BindingSpec spec) {
        if (Shares.counted(spec)) {
            return spec.clusters().stream().mapToLong(TargetCluster::replicas).sum() == spec.replicas();
        }
        // Components have no counts to compare; an eviction is the only sign that a copy is missing.
        return !spec.clusters().isEmpty() && spec.gracefulEvictionTasks().isEmpty();
    }
}
