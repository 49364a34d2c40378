package dev.flotilla.enrolment;

import dev.flotilla.kube.client.Proxy;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import java.net.URI;
import java.net.URISyntaxException;

/**
 * How an agent reaches the hub.
 *
 * @param authority certificates as base64 of PEM; empty if the system's authorities vouch for the hub
 * @param serverName what the hub's certificate must say; empty if that is the URL's host
 * @param proxy a URL, which may hold a password; empty if there is none
 */
public record HubAddress(String url, String authority, String serverName, String proxy) {
    public HubAddress {
        URI parts = parse(url);
        if (!"https".equals(parts.getScheme()) || parts.getHost() == null || parts.getUserInfo() != null) {
            throw new IllegalArgumentException("the hub's address must be an https URL with a host and no user");
        }
        if (!proxy.isEmpty()) {
            Proxy.parse("the hub's proxy", proxy);
        }
    }

    private static URI parse(String url) {
        try {
            return new URI(url);
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException("the hub's address is not a URL");
        }
    }

    /** Whether only the machine that it is used on can be meant. */
    public boolean isLoopback() {
        return parse(url).getHost().matches("localhost|127\\.[0-9.]+|\\[::1]");
    }

    /** Starts from an empty configuration: any other would show the hub the member's own credentials. */
    Config toConfig(OAuthTokenProvider token) {
        Config config = Config.empty();
        config.setMasterUrl(url);
        config.setOauthTokenProvider(token);
        config.setTlsServerName(serverName);
        if (!authority.isEmpty()) {
            config.setCaCertData(authority);
        }
        if (!proxy.isEmpty()) {
            Proxy.parse("the hub's proxy", proxy).applyTo(config);
        }
        return config;
    }

    @Override
    public String toString() {
        return url;
    }
}
