package dev.flotilla.bench;

import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.election.Leases;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** What an agent would write for a member that does not exist, and runs whatever it is sent at once. */
final class HollowObjects {
    /** The label of such a Cluster, and the taint that keeps other workloads off it. */
    static final String MARK = "flotilla.dev/hollow";

    static final Duration LEASE = Duration.ofSeconds(40);

    private HollowObjects() {}

    static ObjectNode cluster(String name) {
        return Json.tree(Map.of(
                "metadata", Map.of("name", name, "labels", Map.of(MARK, "true")),
                "spec",
                        Map.of(
                                "syncMode",
                                ClusterSpec.PULL,
                                "id",
                                name,
                                "taints",
                                List.of(Map.of("key", MARK, "effect", Taint.NO_SCHEDULE)))));
    }

    /** @param apis what it claims to serve. They are most of a Cluster's size, so they should be a real server's. */
    static ObjectNode clusterStatus(List<ClusterStatus.ApiEnablement> apis, Instant now) {
        Condition ready = Condition.of(ClusterStatus.READY, true, "ClusterReady", "it is hollow", now);
        Condition complete =
                Condition.of(ClusterStatus.COMPLETE_API_ENABLEMENTS, true, "Complete", "it is hollow", now);
        return Json.tree(Map.of(
                "status",
                Map.of(
                        "apiEnablements",
                        apis,
                        "conditions",
                        List.of(ready, complete),
                        "nodeSummary",
                        new ClusterStatus.NodeSummary(10, 10),
                        "resourceSummary",
                        Map.of("allocatable", Map.of("cpu", "160", "memory", "640Gi", "pods", "1100")))));
    }

    static ObjectNode lease(String cluster, Instant now) {
        ObjectNode lease = Json.object().set("metadata", Json.tree(Leases.ofAgent(cluster)));
        lease.putObject("spec")
                .put("holderIdentity", cluster)
                .put("leaseDurationSeconds", LEASE.toSeconds())
                .put("renewTime", Leases.timestamp(now));
        return lease;
    }

    /** One report, in which the copies are applied and all their replicas ready. */
    static Work.Status report(Work work, Instant now) {
        Condition applied = Condition.of(Work.APPLIED, true, "AppliedSuccessful", "it is hollow", now)
                .observing(work.metadata().generation());
        return new Work.Status(
                List.of(applied),
                IntStream.range(0, work.manifests().size())
                        .mapToObj(ordinal -> reportOf(ordinal, work.manifests().get(ordinal)))
                        .toList());
    }

    private static Work.ManifestStatus reportOf(int ordinal, Manifest manifest) {
        ObjectId id = manifest.id();
        ObjectNode object = manifest.tree();
        ObjectNode status = Json.object();
        if (id.gvk().equals(Kinds.DEPLOYMENT.gvk())) {
            Stream.of("replicas", "readyReplicas", "updatedReplicas", "availableReplicas")
                    .forEach(count ->
                            status.put(count, object.at("/spec/replicas").asInt(1)));
            status.put("generation", 1)
                    .put("observedGeneration", 1)
                    .put(
                            "resourceTemplateGeneration",
                            object.at("/metadata/annotations")
                                    .path(Annotations.TEMPLATE_GENERATION)
                                    .asLong(0));
        }
        var identifier = new Work.Identifier(
                ordinal, id.gvk().group(), id.gvk().version(), id.kind(), "", id.namespace(), id.name());
        return new Work.ManifestStatus(identifier, RawJson.of(status), Health.HEALTHY, "", null, List.of(), List.of());
    }
}
