package dev.flotilla.admin.security;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Something that a caller may be allowed to do on the hub.
 *
 * @param type null for a non-resource URL, which {@code name} then holds
 * @param namespace empty for all namespaces, or for a cluster-scoped kind
 * @param name empty for all objects
 */
public record Right(String verb, @Nullable ResourceType type, String namespace, String name, String subresource) {
    public Right(String verb, @Nullable ResourceType type, String namespace, String name) {
        this(verb, type, namespace, name, "");
    }

    public static Right list(ResourceType type, String namespace) {
        return new Right("list", type, type.namespaced() ? namespace : "", "");
    }

    public static Right on(String verb, ResourceType type, Key key) {
        return new Right(verb, type, key.namespace(), key.name());
    }

    public static Right url(String path) {
        return new Right("get", null, "", path);
    }

    /** The part of a SubjectAccessReview's spec that says what is asked for. */
    ObjectNode attributes() {
        ObjectNode spec = Json.object();
        if (type == null) {
            spec.putObject("nonResourceAttributes").put("verb", verb).put("path", name);
        } else {
            spec.putObject("resourceAttributes")
                    .put("verb", verb)
                    .put("group", type.gvk().group())
                    .put("version", type.gvk().version())
                    .put("resource", type.plural())
                    .put("subresource", subresource)
                    .put("namespace", namespace)
                    .put("name", name);
        }
        return spec;
    }

    @Override
    public String toString() {
        return type == null
                ? verb + " the non-resource URL " + name
                : verb + " " + type.qualifiedName() + (subresource.isEmpty() ? "" : "/" + subresource)
                        + (name.isEmpty() ? "" : " " + name)
                        + (namespace.isEmpty() ? "" : " in the namespace " + namespace);
    }
}
