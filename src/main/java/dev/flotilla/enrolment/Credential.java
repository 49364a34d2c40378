package dev.flotilla.enrolment;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import java.time.Duration;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/**
 * A token of an agent's account.
 *
 * @param end by the hub's clock
 * @param renewal by the agent's clock
 */
record Credential(AgentAccount account, String token, Instant end, Instant renewal) {
    /** Renewed this early, a token has nearly all of its life left when an outage begins. */
    private static final int RENEWALS_IN_A_LIFETIME = 30;

    static ObjectNode request(Duration lifetime) {
        ObjectNode request =
                Json.object().put("apiVersion", "authentication.k8s.io/v1").put("kind", "TokenRequest");
        request.putObject("spec").put("expirationSeconds", lifetime.toSeconds());
        return request;
    }

    /** The hub may grant less time than was asked for. */
    static Credential issue(ApiServer hub, AgentAccount account, ObjectNode request, Instant now) {
        ObjectNode reply = hub.send(
                Request.of(Verb.POST, Grant.ACCOUNT, account.key(), request).on("token"));
        Duration granted =
                Duration.ofSeconds(reply.at("/spec/expirationSeconds").asLong());
        return new Credential(
                account,
                reply.at("/status/token").asString(),
                Instant.parse(reply.at("/status/expirationTimestamp").asString()),
                now.plus(granted.dividedBy(RENEWALS_IN_A_LIFETIME)));
    }

    @Override
    public String toString() {
        return "a token of " + account + " until " + end;
    }
}
