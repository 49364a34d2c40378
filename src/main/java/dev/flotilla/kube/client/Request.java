package dev.flotilla.kube.client;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One call on a resource.
 *
 * @param key its name is empty for a list or a create, and its namespace too for a list across namespaces
 */
public record Request(
        Verb verb,
        ResourceType type,
        Key key,
        String subresource,
        Map<String, String> query,
        @Nullable ObjectNode body,
        @Nullable Actor actor) {

    /** Someone on whose behalf a request is made. */
    public record Actor(String user, List<String> groups) {}

    public Request(
            Verb verb,
            ResourceType type,
            Key key,
            String subresource,
            Map<String, String> query,
            @Nullable ObjectNode body) {
        this(verb, type, key, subresource, query, body, null);
    }

    public enum Verb {
        GET,
        /** A GET whose reply keeps its managed fields. */
        INSPECT,
        POST,
        PUT,
        /** A JSON merge patch. */
        PATCH,
        /** A server-side apply. */
        APPLY,
        DELETE;

        public boolean writes() {
            return this != GET && this != INSPECT;
        }
    }

    public static Request of(Verb verb, ResourceType type, Key key, @Nullable ObjectNode body) {
        return new Request(verb, type, key, "", Map.of(), body);
    }

    public Request on(String otherSubresource) {
        return new Request(verb, type, key, otherSubresource, query, body, actor);
    }

    public Request with(String parameter, String value) {
        var extended = new TreeMap<>(query);
        extended.put(parameter, value);
        return new Request(verb, type, key, subresource, extended, body, actor);
    }

    /** Has the server authorize, admit and audit it as theirs. */
    public Request as(Actor other) {
        return new Request(verb, type, key, subresource, query, body, other);
    }

    /** The path and query, escaped. */
    String target() {
        var target = new StringBuilder(type.gvk().group().isEmpty() ? "/api/" : "/apis/")
                .append(type.gvk().apiVersion());
        if (type.namespaced() && key.namespaced()) {
            target.append("/namespaces/").append(escape(key.namespace()));
        }
        for (String segment : List.of(type.plural(), key.name(), subresource)) {
            if (!segment.isEmpty()) {
                target.append('/').append(escape(segment));
            }
        }
        char separator = '?';
        for (Map.Entry<String, String> parameter : query.entrySet()) {
            if (!parameter.getValue().isEmpty()) {
                target.append(separator).append(parameter.getKey()).append('=').append(escape(parameter.getValue()));
                separator = '&';
            }
        }
        return target.toString();
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Leaves the body out, since it may be a Secret. */
    @Override
    public String toString() {
        return verb + " " + type.qualifiedName() + (subresource.isEmpty() ? "" : "/" + subresource) + " " + key;
    }
}
