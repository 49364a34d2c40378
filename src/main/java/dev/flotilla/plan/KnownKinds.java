package dev.flotilla.plan;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.fate.Containers;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The kinds that exist: Kubernetes' own, the hub's, and those that a snapshot defines or has objects of. */
public final class KnownKinds {
    private static final Map<String, String> KUBERNETES = Map.of(
            "v1",
                    "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume"
                            + " PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
            "apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
            "batch/v1", "CronJob Job",
            "autoscaling/v2", "HorizontalPodAutoscaler",
            "policy/v1", "PodDisruptionBudget",
            "networking.k8s.io/v1", "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR",
            "rbac.authorization.k8s.io/v1", "ClusterRole ClusterRoleBinding Role RoleBinding",
            "storage.k8s.io/v1",
                    "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass",
            "scheduling.k8s.io/v1", "PriorityClass",
            "apiextensions.k8s.io/v1", "CustomResourceDefinition");

    private final SortedMap<String, Gvk> byGroupKind = new TreeMap<>();
    private final boolean hasHub;

    /** @param served the hub's kinds; empty if there is no hub */
    public KnownKinds(Collection<Gvk> served, List<Unstructured> templates) {
        hasHub = !served.isEmpty();
        KUBERNETES.forEach(
                (version, kinds) -> Stream.of(kinds.split(" ", -1)).forEach(kind -> add(new Gvk(version, kind))));
        served.forEach(this::add);
        templates.stream()
                .filter(template -> Containers.isDefinition(template.id()))
                .map(template -> template.tree().path("spec"))
                .forEach(spec -> add(new Gvk(
                        spec.path("group").asString("") + "/"
                                + spec.at("/versions/0/name").asString(""),
                        spec.at("/names/kind").asString(""))));
        if (!hasHub) {
            templates.stream()
                    .map(Unstructured::gvk)
                    .distinct()
                    .filter(kind -> !isMisspelt(kind))
                    .toList()
                    .forEach(this::add);
        }
    }

    /** The kind that was probably meant by one that does not exist. */
    public Optional<Gvk> meantBy(Gvk typed) {
        return byGroupKind.values().stream()
                .filter(known -> Spelling.meansKind(typed.kind(), known.kind())
                        && (known.group().equals(typed.group()) || isClosed(typed)))
                .min(Comparator.comparing(known -> !known.group().equals(typed.group())));
    }

    /** @param verb what the subject does with the kind, such as "selects" */
    Optional<Mistake> check(ObjectId subject, String verb, Gvk kind) {
        if (isMisspelt(kind)) {
            return Optional.of(Mistake.error(
                    subject,
                    verb + " the kind " + kind + ", which does not exist"
                            + meantBy(kind)
                                    .map(meant -> "; did you mean " + meant + "?")
                                    .orElse("")));
        }
        // Its definition may be yet to come.
        return hasHub && !byGroupKind.containsKey(kind.groupKind())
                ? Optional.of(Mistake.warning(subject, verb + " the kind " + kind + ", which the hub does not serve"))
                : Optional.empty();
    }

    private boolean isMisspelt(Gvk kind) {
        return !byGroupKind.containsKey(kind.groupKind())
                && (isClosed(kind) || meantBy(kind).isPresent());
    }

    /** No CustomResourceDefinition can add to a group without a dot. */
    private static boolean isClosed(Gvk kind) {
        return !kind.group().contains(".");
    }

    private void add(Gvk kind) {
        byGroupKind.putIfAbsent(kind.groupKind(), kind);
    }
}
