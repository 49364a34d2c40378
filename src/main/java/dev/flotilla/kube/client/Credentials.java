package dev.flotilla.kube.client;

import static io.fabric8.kubernetes.client.utils.Utils.isNotNullOrEmpty;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who a kubeconfig's user is, beyond what fabric8 applies. Every method throws an error that names the field. */
final class Credentials {
    private final AuthInfo user;
    private final Path kubeconfig;
    private final @Nullable ExecConfig exec;

    /** Takes the plugin out of the entry: fabric8 would run it through a shell, and log what it prints. */
    Credentials(AuthInfo user, Path kubeconfig) {
        this.user = user;
        this.kubeconfig = kubeconfig;
        this.exec = user.getExec();
        user.setExec(null);
    }

    void applyTo(Config config, Cluster cluster) {
        if (user.getAuthProvider() != null
                && !"oidc".equals(user.getAuthProvider().getName())) {
            throw new IllegalArgumentException("auth-provider: only oidc is supported; use the provider's exec plugin");
        }
        // Data goes before a file, which then is not followed either.
        if (isNotNullOrEmpty(user.getClientCertificateData())) {
            config.setClientCertFile(null);
        }
        if (isNotNullOrEmpty(user.getClientKeyData())) {
            config.setClientKeyFile(null);
        }
        if (hasCertificate(config)) {
            ClientKey.applyTo(config, "client-certificate", "client-key");
        }
        if (isNotNullOrEmpty(user.getToken())) {
            config.setAutoOAuthToken(RenewedToken.checked("token", user.getToken()));
        }
        if (isNotNullOrEmpty(user.getTokenFile())) {
            config.setOauthTokenProvider(
                    new RenewedToken(readTokenFile(), this::readTokenFile, InstantSource.system()));
        } else if (exec != null) {
            applyPlugin(exec, config, cluster);
        }
        impersonate(config);
    }

    private static boolean hasCertificate(Config config) {
        return isNotNullOrEmpty(config.getClientCertData()) || isNotNullOrEmpty(config.getClientCertFile());
    }

    /** As in kubectl, the file goes before a {@code token}, which serves while the file cannot be read. */
    private RenewedToken.Issued readTokenFile() {
        Path file = kubeconfig.resolveSibling(user.getTokenFile());
        String token;
        try {
            token = Files.readString(file);
        } catch (IOException unreadable) {
            if (!isNotNullOrEmpty(user.getToken())) {
                throw new IllegalArgumentException("tokenFile: cannot read " + file);
            }
            token = user.getToken();
        }
        return new RenewedToken.Issued(RenewedToken.checked("tokenFile", token), Instant.MAX);
    }

    /** With a provider set, fabric8 never reads the file again, and so never runs the plugin itself. */
    private void applyPlugin(ExecConfig command, Config config, Cluster cluster) {
        // As in kubectl, a plugin is only for a user who has no other credentials.
        if (isNotNullOrEmpty(user.getToken()) || isNotNullOrEmpty(user.getUsername()) || hasCertificate(config)) {
            String token = Objects.toString(config.getAutoOAuthToken(), "");
            config.setOauthTokenProvider(() -> token);
            return;
        }
        var plugin = new ExecPlugin(command, kubeconfig, cluster, Pem.authority(config));
        ExecPlugin.Answer first = plugin.run();
        if (!first.clientCertificateData().isEmpty() || !first.clientKeyData().isEmpty()) {
            config.setClientCertData(Pem.base64(first.clientCertificateData()));
            config.setClientKeyData(Pem.base64(first.clientKeyData()));
            ClientKey.applyTo(config, "exec: status.clientCertificateData", "exec: status.clientKeyData");
        }
        config.setOauthTokenProvider(
                first.token().isEmpty()
                        ? () -> ""
                        : new RenewedToken(first.issued(), () -> plugin.run().issued(), InstantSource.system()));
    }

    private void impersonate(Config config) {
        List<String> groups = Objects.requireNonNullElse(user.getAsGroups(), List.of());
        Map<String, List<String>> extras = Objects.requireNonNullElse(user.getAsUserExtra(), Map.of());
        if (!isNotNullOrEmpty(user.getAs())) {
            if (!groups.isEmpty() || !extras.isEmpty() || isNotNullOrEmpty(user.getAsUid())) {
                throw new IllegalArgumentException("as-groups, as-uid and as-user-extra need a user in as");
            }
            return;
        }
        config.setImpersonateUsername(user.getAs());
        config.setImpersonateGroups(groups.toArray(String[]::new));
        // A key becomes part of a header's name.
        var escaped = new HashMap<String, List<String>>();
        extras.forEach((key, values) ->
                escaped.put(URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20"), values));
        config.setImpersonateExtras(escaped);
        if (isNotNullOrEmpty(user.getAsUid())) {
            config.getCustomHeaders().put("Impersonate-Uid", user.getAsUid());
        }
    }
}
