package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Unstructured;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides whether a copy may follow a template that was deleted with {@code --cascade=orphan} and made anew, in the same
 * way. Only where that loses nothing: an operator may well answer the deletion of its object by deleting a database.
 */
public final class Recreation {
    private static final Set<String> KINDS = Set.of(
            "Deployment.apps",
            "StatefulSet.apps",
            "DaemonSet.apps",
            "ReplicaSet.apps",
            "Job.batch",
            "Service.",
            "ConfigMap.",
            "Secret.",
            "ResourceQuota.",
            "RoleBinding.rbac.authorization.k8s.io",
            "ClusterRoleBinding.rbac.authorization.k8s.io",
            "StorageClass.storage.k8s.io",
            "CSIDriver.storage.k8s.io",
            "PriorityClass.scheduling.k8s.io",
            "RuntimeClass.node.k8s.io",
            "IngressClass.networking.k8s.io",
            "EndpointSlice.discovery.k8s.io");

    private Recreation() {}

    /** Whether the copy was written from an earlier template of the manifest's name. */
    public static boolean isPredecessors(ObjectNode manifest, Unstructured copy) {
        String earlier = originOf(copy.tree());
        String present = originOf(manifest);
        return !earlier.isEmpty() && !present.isEmpty() && !earlier.equals(present);
    }

    /** Why the copy must not be made anew; empty if it may. */
    public static Optional<String> objection(ObjectNode manifest, Unstructured copy) {
        if (!KINDS.contains(copy.gvk().groupKind())) {
            return Optional.of("deleting an object of its kind could lose data or stop pods");
        }
        if (Stream.of(copy, Unstructured.of(manifest.deepCopy()))
                .anyMatch(
                        each -> each.metadata().label(Labels.DELETION_PROTECTED).equals("Always"))) {
            return Optional.of("it is protected from deletion");
        }
        if (!copy.metadata().finalizers().isEmpty()) {
            return Optional.of("its finalizers would clean up after it");
        }
        ObjectNode held = copy.tree();
        boolean holdsMore = Stream.of("data", "binaryData")
                .anyMatch(field -> !manifest.path(field)
                        .propertyNames()
                        .containsAll(held.path(field).propertyNames()));
        return holdsMore ? Optional.of("it holds keys that the new template lacks") : Optional.empty();
    }

    private static String originOf(ObjectNode object) {
        JsonNode annotations = object.at("/metadata/annotations");
        return annotations
                .path(Annotations.ORIGIN_UID)
                .asString(annotations.path(Annotations.TEMPLATE_UID).asString(""));
    }
}
