package dev.flotilla.member;

import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.ClusterStatus.ApiEnablement;
import dev.flotilla.api.cluster.ClusterStatus.ApiResource;
import dev.flotilla.api.core.Condition;
import dev.flotilla.kube.client.Discovery;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the last probe of a member found. Whatever it could not find out is null or empty, and leaves the last good
 * value in the Cluster's status.
 *
 * @param since when the member last went from healthy to unhealthy or back, as far as this process has seen
 * @param first whether it has been like this ever since this process started
 * @param reason the Ready condition's
 * @param identity the UID of its {@code kube-system} namespace
 * @param counted when the count of its usage began
 */
record Observation(
        boolean healthy,
        Instant since,
        boolean first,
        String reason,
        String message,
        String identity,
        String version,
        @Nullable Discovery discovery,
        Usage.@Nullable Summary usage,
        Instant counted) {

    static final String READY = "ClusterReady";
    static final String NOT_READY = "ClusterNotReady";
    static final String NOT_REACHABLE = "ClusterNotReachable";
    static final String COLLECTION_FAILED = "StatusCollectionFailed";

    /** The status that follows from this observation. Ready flips only once the opposite has lasted long enough. */
    ClusterStatus applyTo(ClusterStatus status, MemberSettings settings, Instant now) {
        Optional<Condition> known = Condition.find(status.conditions(), ClusterStatus.READY);
        // After a start, good news counts at once. Bad news does not: it may be this process that is cut off.
        Duration threshold =
                healthy ? (first ? Duration.ZERO : settings.successThreshold()) : settings.failureThreshold();
        if (known.isPresent()
                && known.get().holds() != healthy
                && !reason.equals(Identity.MISMATCH)
                && now.isBefore(since.plus(threshold))) {
            return status;
        }
        // The wording of a network error varies from one probe to the next, and is not worth a write.
        boolean told = known.filter(condition -> !healthy
                        && !reason.equals(COLLECTION_FAILED)
                        && condition.reason().equals(reason))
                .isPresent();
        ClusterStatus next = told
                ? status
                : status.withConditions(Condition.of(ClusterStatus.READY, healthy, reason, message, now)
                        .setIn(status.conditions()));
        if (!healthy) {
            return next;
        }
        if (!version.isEmpty()) {
            next = next.withKubernetesVersion(version);
        }
        if (usage != null) {
            next = next.withNodeSummary(usage.nodes())
                    .withResourceSummary(usage.resources())
                    .withRoom(usage.report());
        }
        return withApis(next, now);
    }

    private ClusterStatus withApis(ClusterStatus status, Instant now) {
        var apis = new TreeMap<String, List<ApiResource>>();
        for (ApiEnablement known : status.apiEnablements()) {
            if (discovery == null || discovery.unknown().contains(known.groupVersion())) {
                apis.put(known.groupVersion(), new ArrayList<>(known.resources()));
            }
        }
        String problem = "Discovery failed; the last good list stands.";
        if (discovery != null) {
            discovery
                    .resources()
                    .forEach(served -> apis.computeIfAbsent(
                                    served.type().gvk().apiVersion(), ignored -> new ArrayList<>())
                            .add(new ApiResource(
                                    served.type().plural(), served.type().gvk().kind())));
            problem = discovery.unknown().isEmpty()
                    ? ""
                    : "No answer for " + String.join(", ", discovery.unknown())
                            + "; the last good list of those stands.";
        }
        String completeness = problem.isEmpty() ? "Complete" : apis.isEmpty() ? "Empty" : "Partial";
        Condition complete = Condition.of(
                ClusterStatus.COMPLETE_API_ENABLEMENTS,
                problem.isEmpty(),
                completeness,
                problem.isEmpty() ? "Every API was discovered." : problem,
                now);
        return status.withConditions(complete.setIn(status.conditions()))
                .withApiEnablements(apis.entrySet().stream()
                        .map(entry -> new ApiEnablement(
                                entry.getKey(),
                                entry.getValue().stream()
                                        .sorted(Comparator.comparing(ApiResource::name))
                                        .toList()))
                        .toList());
    }
}
