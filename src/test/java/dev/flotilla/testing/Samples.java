package dev.flotilla.testing;

import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.time.Instant;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Objects for tests, written as YAML with only what matters. */
public final class Samples {
    public static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
    private static final YAMLMapper YAML = new YAMLMapper();

    private Samples() {}

    public static ObjectNode yaml(String text, Object... arguments) {
        return YAML.readValue(String.format(Locale.ROOT, text, arguments), ObjectNode.class);
    }

    public static <T> T read(Class<T> type, String text, Object... arguments) {
        return Json.read(yaml(text, arguments), type);
    }

    public static ObjectNode deployment(String namespace, String name, int replicas) {
        return yaml("""
                apiVersion: apps/v1
                kind: Deployment
                metadata: {namespace: %1$s, name: %2$s}
                spec:
                  replicas: %3$d
                  selector: {matchLabels: {app: %2$s}}
                  template:
                    metadata: {labels: {app: %2$s}}
                    spec: {containers: [{name: app, image: "nginx:1.27"}]}
                """, namespace, name, replicas);
    }

    public static ObjectNode configMap(String namespace, String name, String value) {
        return yaml(
                "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s}, data: {value: '%s'}}",
                namespace, name, value);
    }

    /** Selects every object of the kind in the namespace that has the name, or any name if that is empty. */
    public static ObjectNode policy(String namespace, ResourceType type, String name, String placement) {
        return yaml(
                """
                metadata: {namespace: %s, name: %s}
                spec:
                  resourceSelectors: [{apiVersion: %s, kind: %s, name: '%s'}]
                  placement: %s
                """,
                namespace,
                name.isEmpty() ? type.plural() : name,
                type.gvk().apiVersion(),
                type.gvk().kind(),
                name,
                placement);
    }
}
