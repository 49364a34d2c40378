package dev.flotilla.server;

import dev.flotilla.api.core.Scope;
import dev.flotilla.feature.failover.FailoverSettings;
import dev.flotilla.gateway.GatewaySettings;
import dev.flotilla.member.MemberSettings;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The {@code flotilla.*} properties, which docs/configuration.md explains. An unknown one is an error. */
public record FlotillaProperties(
        @DefaultValue Election leaderElection,
        @DefaultValue GatewaySettings gateway,
        @DefaultValue("10s") Duration clusterStatusUpdateFrequency,
        @DefaultValue("30s") Duration clusterFailureThreshold,
        @DefaultValue("30s") Duration clusterSuccessThreshold,
        @DefaultValue("40s") Duration clusterLeaseDuration,
        @DefaultValue("10m") Duration gracefulEvictionTimeout,
        @DefaultValue("15s") Duration horizontalPodAutoscalerSyncPeriod,
        @DefaultValue("0.5") double resourceEvictionRate,
        @DefaultValue("false") boolean enableEmptyWorkloadPropagation,
        @DefaultValue("false") boolean initialDeletionBudget,
        @DefaultValue("false") boolean expectSnapshots,
        @DefaultValue("") String skippedPropagatingApis,
        @DefaultValue("kube-.*") List<String> skippedPropagatingNamespaces,
        @DefaultValue("48") int hubWorkers,
        @DefaultValue("12") int memberWorkers) {

    private static final int MOST_WORKERS = 1000;

    public record Election(@DefaultValue("true") boolean enabled) {}

    public FlotillaProperties {
        require(
                clusterStatusUpdateFrequency.toMillis() >= 100,
                "cluster-status-update-frequency must be at least 100ms");
        require(!clusterFailureThreshold.isNegative(), "cluster-failure-threshold must not be negative");
        require(!clusterSuccessThreshold.isNegative(), "cluster-success-threshold must not be negative");
        require(
                clusterLeaseDuration.toSeconds() >= 2 && clusterLeaseDuration.toSeconds() <= 600,
                "cluster-lease-duration must be from 2s to 10m");
        require(!gracefulEvictionTimeout.isNegative(), "graceful-eviction-timeout must not be negative");
        require(
                horizontalPodAutoscalerSyncPeriod.toMillis() >= 100,
                "horizontal-pod-autoscaler-sync-period must be at least 100ms");
        require(resourceEvictionRate > 0, "resource-eviction-rate must be above zero");
        require(hubWorkers > 0 && hubWorkers <= MOST_WORKERS, "hub-workers must be from 1 to " + MOST_WORKERS);
        require(memberWorkers > 0 && memberWorkers <= MOST_WORKERS, "member-workers must be from 1 to " + MOST_WORKERS);
        try {
            skippedPropagatingNamespaces.forEach(Pattern::compile);
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException(
                    "flotilla.skipped-propagating-namespaces must be regular expressions", malformed);
        }
    }

    public Scope scope() {
        return new Scope(skippedPropagatingApis, skippedPropagatingNamespaces);
    }

    MemberSettings members() {
        return new MemberSettings(
                clusterStatusUpdateFrequency,
                clusterFailureThreshold,
                clusterSuccessThreshold,
                memberWorkers,
                gracefulEvictionTimeout);
    }

    FailoverSettings failover() {
        return new FailoverSettings(
                gracefulEvictionTimeout, Duration.ofMillis(Math.round(1000 / resourceEvictionRate)));
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException("flotilla." + rule);
        }
    }
}
