package dev.flotilla.sandbox;

import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.client.Config;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HexFormat;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Where one cluster's API server listens, and its administrator's credentials. */
record Endpoint(String name, int port, String authorityData, String token) {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int TOKEN_BYTES = 16;

    static Endpoint withNewToken(String name, int port, String authorityData) {
        var token = new byte[TOKEN_BYTES];
        RANDOM.nextBytes(token);
        return new Endpoint(name, port, authorityData, HexFormat.of().formatHex(token));
    }

    String url() {
        return Servers.url(port);
    }

    Config config() {
        Config config = Config.empty();
        config.setMasterUrl(url());
        config.setCaCertData(authorityData);
        config.setOauthToken(token);
        return config;
    }

    /** A kubeconfig whose first and current context is this cluster, with a context for each of the others. */
    String kubeconfig(Collection<Endpoint> fleet) {
        ObjectNode file =
                Json.object().put("apiVersion", "v1").put("kind", "Config").put("current-context", name);
        Stream.concat(Stream.of(this), fleet.stream()).distinct().forEach(each -> {
            each.entry(file, "cluster").put("server", each.url()).put("certificate-authority-data", each.authorityData);
            each.entry(file, "user").put("token", each.token);
            each.entry(file, "context").put("cluster", each.name).put("user", each.name);
        });
        return file.toPrettyString() + "\n";
    }

    private ObjectNode entry(ObjectNode file, String kind) {
        return file.withArrayProperty(kind + "s").addObject().put("name", name).putObject(kind);
    }

    /** Leaves the token out. */
    @Override
    public String toString() {
        return name + " at " + url();
    }
}
