package dev.flotilla.plan;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Tells namespaced kinds from cluster-scoped ones where there is no hub to ask. */
public final class KindScopes {
    private static final Set<String> CLUSTER_SCOPED = Set.of(
            "Namespace.",
            "Node.",
            "PersistentVolume.",
            "ClusterRole.rbac.authorization.k8s.io",
            "ClusterRoleBinding.rbac.authorization.k8s.io",
            "IngressClass.networking.k8s.io",
            "IPAddress.networking.k8s.io",
            "ServiceCIDR.networking.k8s.io",
            "StorageClass.storage.k8s.io",
            "CSIDriver.storage.k8s.io",
            "CSINode.storage.k8s.io",
            "VolumeAttachment.storage.k8s.io",
            "VolumeAttributesClass.storage.k8s.io",
            "DeviceClass.resource.k8s.io",
            "ResourceSlice.resource.k8s.io",
            "CertificateSigningRequest.certificates.k8s.io",
            "ClusterTrustBundle.certificates.k8s.io",
            "Cluster.cluster.karmada.io",
            "ClusterPropagationPolicy.policy.karmada.io",
            "ClusterOverridePolicy.policy.karmada.io",
            "ClusterTaintPolicy.policy.karmada.io",
            "ClusterResourceBinding.work.karmada.io",
            "ClusterRolloutPolicy.flotilla.dev",
            "DeletionBudget.flotilla.dev",
            "ClusterRebalancePolicy.flotilla.dev",
            "ClusterDriftPolicy.flotilla.dev");

    private static final Set<String> CLUSTER_SCOPED_GROUPS = Set.of(
            "admissionregistration.k8s.io",
            "apiextensions.k8s.io",
            "apiregistration.k8s.io",
            "flowcontrol.apiserver.k8s.io",
            "node.k8s.io",
            "scheduling.k8s.io",
            "config.karmada.io",
            "remedy.karmada.io",
            "apps.karmada.io");

    private KindScopes() {}

    /** A kind is namespaced unless Kubernetes, Karmada's API or a CustomResourceDefinition among the objects says not. */
    public static Predicate<Gvk> namespaced(List<ObjectNode> objects) {
        Set<String> defined = objects.stream()
                .filter(object -> Gvk.of(object).equals(Kinds.CRD.gvk()))
                .filter(definition -> definition.at("/spec/scope").asString("").equals("Cluster"))
                .map(definition -> definition.at("/spec/names/kind").asString("") + "."
                        + definition.at("/spec/group").asString(""))
                .collect(Collectors.toSet());
        return kind -> !CLUSTER_SCOPED_GROUPS.contains(kind.group())
                && !CLUSTER_SCOPED.contains(kind.groupKind())
                && !defined.contains(kind.groupKind());
    }
}
