package dev.flotilla.render;

import dev.flotilla.api.core.Gvk;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes from a manifest what belongs to the hub's copy alone. */
public final class Pruning {
    private static final List<String> SERVER_METADATA = List.of(
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
            "generation",
            "managedFields",
            "resourceVersion",
            "selfLink",
            "uid",
            "ownerReferences",
            "finalizers");

    private Pruning() {}

    /** Prunes in place. */
    public static void prune(ObjectNode manifest) {
        manifest.remove("status");
        manifest.withObjectProperty("metadata").remove(SERVER_METADATA);
        switch (Gvk.of(manifest).groupKind()) {
            case "Deployment.apps" ->
                remove(
                        manifest,
                        "/metadata/annotations",
                        "deployment.kubernetes.io/revision",
                        "deployment.kubernetes.io/revision-history");
            case "Job.batch" -> pruneJob(manifest);
            case "Service." -> pruneService(manifest);
            case "ServiceAccount." -> pruneServiceAccount(manifest);
            case "Secret." -> pruneSecret(manifest);
            case "PersistentVolumeClaim." ->
                remove(manifest, "/metadata/annotations", "volume.kubernetes.io/selected-node");
            case "ClusterRole.rbac.authorization.k8s.io" -> pruneAggregatedRules(manifest);
            default -> {}
        }
    }

    /** Each cluster gathers them from its own roles. */
    private static void pruneAggregatedRules(ObjectNode role) {
        if (role.hasNonNull("aggregationRule")) {
            role.remove("rules");
        }
    }

    private static void pruneJob(ObjectNode job) {
        remove(job, "/spec", "ttlSecondsAfterFinished");
        if (!job.at("/spec/manualSelector").asBoolean(false)) {
            remove(job, "/spec/selector/matchLabels", "controller-uid", "batch.kubernetes.io/controller-uid");
            remove(
                    job,
                    "/spec/template/metadata/labels",
                    "controller-uid",
                    "batch.kubernetes.io/controller-uid",
                    "job-name",
                    "batch.kubernetes.io/job-name");
        }
    }

    private static void pruneService(ObjectNode service) {
        JsonNode address = service.at("/spec/clusterIP");
        if (address.isString() && !address.asString().equals("None")) {
            remove(service, "/spec", "clusterIP", "clusterIPs");
        }
    }

    private static void pruneServiceAccount(ObjectNode account) {
        String generated = account.at("/metadata/name").asString("") + "-token-";
        if (account.get("secrets") instanceof ArrayNode secrets) {
            secrets.removeIf(secret -> secret.path("name").asString("").startsWith(generated));
        }
    }

    private static void pruneSecret(ObjectNode secret) {
        if (secret.path("type").asString("").equals("kubernetes.io/service-account-token")) {
            remove(secret, "/metadata/annotations", "kubernetes.io/service-account.uid");
            // Null and not absent, as in the Works that Karmada wrote.
            secret.putNull("data");
        }
    }

    private static void remove(ObjectNode manifest, String parent, String... fields) {
        if (manifest.at(parent) instanceof ObjectNode object) {
            object.remove(List.of(fields));
        }
    }
}
