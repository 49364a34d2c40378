package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Request.Verb;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/**
 * What stands between the controllers and an API server. It lets no write through once this process has lost its lease,
 * keeps the pauses that the server asks for, and counts writes and errors.
 */
public final class GuardedApiServer implements ApiServer {
    private final ApiServer server;
    private final String cluster;
    private final Fence fence;
    private final InstantSource clock;
    private final MeterRegistry meters;
    private final Map<String, Counter> writes = new ConcurrentHashMap<>();

    /** By kind, so that an aggregated API that asks for a long pause stops no other. */
    private final Map<ResourceType, Instant> pausedUntil = new ConcurrentHashMap<>();

    public GuardedApiServer(ApiServer server, String cluster, Fence fence, InstantSource clock, MeterRegistry meters) {
        this.server = server;
        this.cluster = cluster;
        this.fence = fence;
        this.clock = clock;
        this.meters = meters;
    }

    @Override
    public ObjectNode send(Request request) {
        requireNoPause(request.type());
        Request fenced = request.verb().writes() ? fenced(request) : request;
        try {
            return server.send(fenced);
        } catch (ApiException failure) {
            if (failure.throttled()) {
                pausedUntil.put(request.type(), clock.instant().plus(failure.retryAfter()));
            }
            if (!failure.notFound()) {
                meters.counter("flotilla.api.errors", "cluster", cluster, "code", String.valueOf(failure.code()))
                        .increment();
            }
            throw failure;
        }
    }

    private void requireNoPause(ResourceType type) {
        Instant until = pausedUntil.get(type);
        if (until != null && until.isAfter(clock.instant())) {
            throw new NotReadyException(cluster + " has asked for a pause", Duration.between(clock.instant(), until));
        }
    }

    private Request fenced(Request write) {
        Duration safe = fence.safeFor().orElseThrow(() -> new NotReadyException("this process is not the leader"));
        String resource =
                write.type().qualifiedName() + (write.subresource().isEmpty() ? "" : "/" + write.subresource());
        writes.computeIfAbsent(resource, this::writeCounter).increment();
        // Any other write that lands late can be put right by the next leader.
        return write.verb() == Verb.DELETE ? write.with("timeout", safe.toMillis() + "ms") : write;
    }

    /** Members are added up, so that the series do not multiply by the size of the fleet. */
    private Counter writeCounter(String resource) {
        return meters.counter(
                "flotilla.api.writes", "target", cluster.equals(Names.HUB) ? "hub" : "member", "resource", resource);
    }

    @Override
    public String fetch(String path, String accept) {
        return server.fetch(path, accept);
    }

    @Override
    public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
        return server.follow(type, selectors, feed);
    }

    @Override
    public void reconnect() {
        server.reconnect();
    }

    @Override
    public void close() {
        server.close();
    }
}
