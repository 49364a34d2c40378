package dev.flotilla.interpreter.webhook;

import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Key;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.RuleFailure;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Where a webhook listens.
 *
 * @param host the name that its certificate must bear
 * @param address the name or IP address to connect to
 */
record Endpoint(String host, String address, int port, String path) {
    private static final int HTTPS_PORT = 443;

    static Endpoint of(InterpreterWebhooks.@Nullable ClientConfig config, Interpreters.ServiceLookup services) {
        if (config == null || config.url().isEmpty() == (config.service() == null)) {
            throw RuleFailure.error("clientConfig needs exactly one of url and service");
        }
        try {
            InterpreterWebhooks.ServiceReference service = config.service();
            return service == null ? ofUrl(new URI(config.url())) : ofService(service, services);
        } catch (URISyntaxException malformed) {
            throw RuleFailure.error("clientConfig is not a valid address: " + malformed.getReason());
        }
    }

    private static Endpoint ofUrl(URI url) {
        if (!"https".equals(url.getScheme())
                || url.getHost() == null
                || url.getUserInfo() != null
                || url.getQuery() != null) {
            throw RuleFailure.error("clientConfig.url must be https://host[:port][/path]");
        }
        String host = url.getHost().replaceAll("[\\[\\]]", "");
        return new Endpoint(host, host, url.getPort() < 0 ? HTTPS_PORT : url.getPort(), rooted(url.getRawPath()));
    }

    private static Endpoint ofService(
            InterpreterWebhooks.ServiceReference reference, Interpreters.ServiceLookup services)
            throws URISyntaxException {
        var key = new Key(reference.namespace(), reference.name());
        int port = Objects.requireNonNullElse(reference.port(), HTTPS_PORT);
        String host = reference.name() + "." + reference.namespace() + ".svc";
        String address = services.service(key)
                .map(service -> address(key, service.path("spec"), port))
                .orElse(host);
        return new Endpoint(
                host,
                address,
                port,
                new URI("https", null, host, port, rooted(reference.path()), null, null).getRawPath());
    }

    private static String address(Key service, JsonNode spec, int port) {
        if (spec.path("type").asString("").equals("ExternalName")) {
            return spec.path("externalName").asString("");
        }
        String clusterIp = spec.path("clusterIP").asString("");
        if (clusterIp.isEmpty() || clusterIp.equals("None")) {
            throw RuleFailure.error("Service " + service + " has no cluster IP");
        }
        if (spec.path("ports")
                .valueStream()
                .noneMatch(listed -> listed.path("port").asInt(0) == port)) {
            throw RuleFailure.error("Service " + service + " has no port " + port);
        }
        return clusterIp;
    }

    private static String rooted(String path) {
        return path.startsWith("/") ? path : "/" + path;
    }
}
