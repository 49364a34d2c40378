package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Selects objects of one kind by name, by labels or wholesale. It is also the shape of a dependency reference. */
public record ResourceSelector(
        @JsonPropertyDescription("The objects' API version, such as apps/v1.") @Required @Size(min = 1)
        String apiVersion,

        @JsonPropertyDescription("The objects' kind.") @Required @Size(min = 1)
        String kind,

        @JsonPropertyDescription(
                "The objects' namespace. A namespaced policy reaches only its own; for the others, empty means"
                        + " any.")
        String namespace,

        @JsonPropertyDescription("Selects one object, and makes labelSelector irrelevant.")
        String name,

        @JsonPropertyDescription("Selects by labels. With neither this nor a name, every object of the kind matches.")
        @Nullable
        LabelSelector labelSelector) {
    public Gvk gvk() {
        return new Gvk(apiVersion, kind);
    }

    public ResourceSelector withoutLabels() {
        return new ResourceSelector(apiVersion, kind, namespace, name, null);
    }
}
