package dev.flotilla.kube.client;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Request.Verb;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.node.ObjectNode;

/** Counts an API server's writes and errors, and lets no write through once this process has lost its lease. */
public final class GuardedApiServer implements ApiServer {
    private final ApiServer server;
    private final String cluster;
    private final BooleanSupplier mayWrite;
    private final MeterRegistry meters;
    private final Map<String, Counter> writes = new ConcurrentHashMap<>();

    public GuardedApiServer(ApiServer server, String cluster, BooleanSupplier mayWrite, MeterRegistry meters) {
        this.server = server;
        this.cluster = cluster;
        this.mayWrite = mayWrite;
        this.meters = meters;
    }

    @Override
    public ObjectNode send(Request request) {
        if (request.verb() != Verb.GET) {
            if (!mayWrite.getAsBoolean()) {
                throw new NotReadyException("this process is not the leader");
            }
            String resource = request.type().qualifiedName()
                    + (request.subresource().isEmpty() ? "" : "/" + request.subresource());
            writes.computeIfAbsent(resource, this::writeCounter).increment();
        }
        try {
            return server.send(request);
        } catch (ApiException failure) {
            if (!failure.notFound()) {
                meters.counter("flotilla.api.errors", "cluster", cluster, "code", String.valueOf(failure.code()))
                        .increment();
            }
            throw failure;
        }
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
    public Runnable follow(ResourceType type, Map<String, String> selectors, Feed feed) {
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
