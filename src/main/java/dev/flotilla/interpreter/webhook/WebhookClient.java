package dev.flotilla.interpreter.webhook;

import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Question;
import dev.flotilla.interpreter.RuleFailure;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Calls webhooks, from any number of threads. Every failure is a {@link RuleFailure}. */
public final class WebhookClient implements AutoCloseable {
    private final Interpreters.ServiceLookup services;
    private @Nullable Https https;
    private boolean closed;

    public WebhookClient(Interpreters.ServiceLookup services) {
        this.services = services;
    }

    public List<JsonNode> call(WebhookTarget target, Question question) {
        InterpreterWebhooks.Webhook webhook = target.webhook();
        if (!webhook.interpreterContextVersions().contains(InterpreterContext.VERSION)) {
            throw RuleFailure.error("interpreterContextVersions must include " + InterpreterContext.VERSION);
        }
        Endpoint endpoint = Endpoint.of(webhook.clientConfig(), services);
        String uid = UUID.randomUUID().toString();
        byte[] request = Json.bytes(InterpreterContext.request(uid, question));
        byte[] reply = https().post(endpoint, authorities(webhook.clientConfig()), request, target.timeoutSeconds());
        return InterpreterContext.results(uid, question, reply);
    }

    private static byte[] authorities(InterpreterWebhooks.ClientConfig config) {
        try {
            return Base64.getMimeDecoder().decode(config.caBundle());
        } catch (IllegalArgumentException malformed) {
            throw RuleFailure.error("caBundle is not base64");
        }
    }

    /** Most fleets have no webhook, and pay nothing for them. */
    private synchronized Https https() {
        if (closed) {
            throw RuleFailure.error("shutting down");
        }
        if (https == null) {
            https = new Https();
        }
        return https;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (https != null) {
            https.close();
        }
    }
}
