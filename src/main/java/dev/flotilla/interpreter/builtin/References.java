package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.core.ResourceSelector;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/** Collects references to core objects of one namespace. A missing or empty name refers to nothing. */
final class References {
    private static final Comparator<ResourceSelector> ORDER =
            Comparator.comparing(ResourceSelector::kind).thenComparing(ResourceSelector::name);

    private final String namespace;
    private final Set<ResourceSelector> found = new TreeSet<>(ORDER);

    References(String namespace) {
        this.namespace = namespace;
    }

    void add(String kind, JsonNode name) {
        if (!name.asString("").isEmpty() && !name.isNull()) {
            found.add(new ResourceSelector("v1", kind, namespace, name.asString(), null));
        }
    }

    void secret(JsonNode name) {
        add("Secret", name);
    }

    void configMap(JsonNode name) {
        add("ConfigMap", name);
    }

    List<ResourceSelector> sorted() {
        return List.copyOf(found);
    }
}
