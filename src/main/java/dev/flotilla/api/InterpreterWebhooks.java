package dev.flotilla.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ResourceInterpreterWebhookConfiguration: HTTPS servers that say what kinds mean. */
public record InterpreterWebhooks(Meta metadata, List<Webhook> webhooks) implements ApiObject {
    public record Webhook(
            String name,
            ClientConfig clientConfig,
            List<Rule> rules,
            @Nullable Integer timeoutSeconds,
            List<String> interpreterContextVersions) {}

    /** The {@code caBundle} is PEM text in base64. */
    public record ClientConfig(String url, @Nullable ServiceReference service, String caBundle) {}

    public record ServiceReference(
            String namespace,
            String name,
            String path,
            @Nullable Integer port) {}

    public record Rule(List<String> operations, List<String> apiGroups, List<String> apiVersions, List<String> kinds) {}
}
