package dev.flotilla.gateway;

import dev.flotilla.kube.client.Upstream;
import io.vertx.core.MultiMap;

/**
 * A request that has been let through, as it is to be sent.
 *
 * @param headers all of them, credentials included
 * @param unreachable what to tell the caller, before the cause, if the server does not answer
 */
record Passage(Upstream server, String uri, MultiMap headers, String unreachable) {
    Refusal failure(Throwable cause) {
        return new Refusal(Refusal.Reason.UNAVAILABLE, unreachable + ": " + Relay.causeOf(cause));
    }

    @Override
    public String toString() {
        return uri;
    }
}
