package dev.flotilla.api;

import org.jspecify.annotations.Nullable;

/** Selects objects of one kind by name, by labels or wholesale. It is also the shape of a dependency reference. */
public record ResourceSelector(
        String apiVersion,
        String kind,
        String namespace,
        String name,
        @Nullable LabelSelector labelSelector) {
    public Gvk gvk() {
        return new Gvk(apiVersion, kind);
    }
}
