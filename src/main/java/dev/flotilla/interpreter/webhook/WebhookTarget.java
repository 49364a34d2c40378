package dev.flotilla.interpreter.webhook;

import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import java.util.List;
import java.util.Objects;

/**
 * One webhook of a configuration.
 *
 * @param name {@code <configuration>/<webhook>}
 */
public record WebhookTarget(String name, InterpreterWebhooks.Webhook webhook) {
    private static final int DEFAULT_TIMEOUT_SECONDS = 10;
    private static final int LONGEST_TIMEOUT_SECONDS = 30;

    public static List<WebhookTarget> of(InterpreterWebhooks configuration) {
        return configuration.webhooks().stream()
                .map(webhook -> new WebhookTarget(configuration.name() + "/" + webhook.name(), webhook))
                .toList();
    }

    public boolean matches(Gvk kind, Operation operation) {
        return webhook.rules().stream()
                .anyMatch(rule -> covers(rule.operations(), operation.wireName())
                        && covers(rule.apiGroups(), kind.group())
                        && covers(rule.apiVersions(), kind.version())
                        && covers(rule.kinds(), kind.kind()));
    }

    public Source source() {
        return new Source(Source.Origin.WEBHOOK, name, Json.digest(Json.tree(webhook)));
    }

    int timeoutSeconds() {
        int asked = Objects.requireNonNullElse(webhook.timeoutSeconds(), DEFAULT_TIMEOUT_SECONDS);
        return Math.max(1, Math.min(LONGEST_TIMEOUT_SECONDS, asked));
    }

    private static boolean covers(List<String> values, String value) {
        return values.contains("*") || values.contains(value);
    }
}
