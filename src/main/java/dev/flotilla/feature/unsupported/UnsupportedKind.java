package dev.flotilla.feature.unsupported;

import dev.flotilla.api.core.ResourceType;
import java.util.List;

/** A kind that a hub may serve although Flotilla does not act on it, and what its users must do without. */
public record UnsupportedKind(ResourceType type, String consequence) {
    public static final List<UnsupportedKind> ALL = List.of(new UnsupportedKind(
            ResourceType.namespaced("networking.karmada.io/v1alpha1", "MultiClusterIngress", "multiclusteringresses"),
            "only a controller of your own can give it effect"));

    public String warning() {
        return "Flotilla does not act on a " + type.gvk().kind() + ": " + consequence;
    }
}
