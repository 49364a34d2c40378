package dev.flotilla.feature.unsupported;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import java.util.List;

/** A kind that a hub may serve although Flotilla does not act on it, and what its users must do without. */
public record UnsupportedKind(ResourceType type, String consequence) {
    private static final String NETWORKING = "networking.karmada.io/v1alpha1";
    private static final String SERVICES = "multicluster.x-k8s.io/v1alpha1";

    public static final List<UnsupportedKind> ALL = List.of(
            new UnsupportedKind(
                    Kinds.FEDERATED_HPA, "its target is not scaled; propagate a HorizontalPodAutoscaler instead"),
            new UnsupportedKind(
                    ResourceType.namespaced(NETWORKING, "MultiClusterService", "multiclusterservices"),
                    "its Service and endpoints are not kept up to date in other clusters"),
            new UnsupportedKind(
                    ResourceType.namespaced(NETWORKING, "MultiClusterIngress", "multiclusteringresses"),
                    "only a controller of your own can give it effect"),
            new UnsupportedKind(
                    ResourceType.namespaced(SERVICES, "ServiceExport", "serviceexports"),
                    "it can be propagated, but no endpoints are collected"),
            new UnsupportedKind(
                    ResourceType.namespaced(SERVICES, "ServiceImport", "serviceimports"),
                    "it can be propagated, but no Service is derived from it"));

    public String warning() {
        return "Flotilla does not act on a " + type.gvk().kind() + ": " + consequence;
    }
}
