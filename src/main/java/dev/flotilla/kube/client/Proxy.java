package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.Config;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.ProxyType;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The way to an API server, as a kubeconfig or a Cluster gives it.
 *
 * @param credentials as "user:password"; empty if it needs none
 */
public record Proxy(String scheme, String host, int port, String credentials) {
    private static final Map<String, Integer> USUAL_PORTS = Map.of("http", 80, "https", 443, "socks5", 1080);
    private static final String PROPERTY = Proxy.class.getName();

    /** @throws IllegalArgumentException naming the field, but not the URL, which may hold a password */
    public static Proxy parse(String field, String url) {
        String refusal = field + " must be an http, https or socks5 URL";
        URI parts;
        try {
            parts = new URI(url);
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException(refusal);
        }
        String scheme = Objects.toString(parts.getScheme(), "");
        Integer usualPort = USUAL_PORTS.get(scheme);
        if (usualPort == null || parts.getHost() == null) {
            throw new IllegalArgumentException(refusal);
        }
        return new Proxy(
                scheme,
                parts.getHost(),
                parts.getPort() < 0 ? usualPort : parts.getPort(),
                Objects.toString(parts.getUserInfo(), ""));
    }

    /** The one that was applied to a configuration. */
    public static Optional<Proxy> of(Config config) {
        return Optional.ofNullable((Proxy) config.getAdditionalProperties().get(PROPERTY));
    }

    /** It replaces any from the environment. fabric8's own fields know no TLS to a proxy, nor a colon in a password. */
    public void applyTo(Config config) {
        config.setHttpProxy(null);
        config.setHttpsProxy(null);
        config.getAdditionalProperties().put(PROPERTY, this);
    }

    public Proxy withCredentials(String others) {
        return new Proxy(scheme, host, port, others);
    }

    /** Without the credentials. */
    public String url() {
        return scheme + "://" + host + ":" + port;
    }

    ProxyOptions options() {
        ProxyType type = switch (scheme) {
            case "http" -> ProxyType.HTTP;
            case "https" -> ProxyType.HTTPS;
            default -> ProxyType.SOCKS5;
        };
        ProxyOptions options = new ProxyOptions().setType(type).setHost(host).setPort(port);
        if (!credentials.isEmpty()) {
            String[] parts = credentials.split(":", 2);
            options.setUsername(parts[0]).setPassword(parts.length > 1 ? parts[1] : "");
        }
        return options;
    }

    @Override
    public String toString() {
        return url();
    }
}
