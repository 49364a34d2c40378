package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A certificate and its key, which are read again at the first handshake after either file has changed. */
public final class RenewedKeys extends X509ExtendedKeyManager {

    /** A connection keeps the certificate that it began with, and an API server checks that at every request. */
    static final Duration LONGEST_CONNECTION = Duration.ofMinutes(10);

    private static final Logger LOG = LoggerFactory.getLogger(RenewedKeys.class);

    private final List<Path> files;
    private final Callable<KeyManager[]> source;
    private volatile X509ExtendedKeyManager keys;

    // Guarded by this.
    private List<Object> read;

    /** @throws IllegalArgumentException if the files cannot be used now */
    public RenewedKeys(String certificate, String key, Callable<KeyManager[]> source) {
        this.files = List.of(Path.of(certificate), Path.of(key));
        this.source = source;
        try {
            read = contents(files);
            keys = (X509ExtendedKeyManager) source.call()[0];
        } catch (Exception unusable) {
            // Its message might quote the key.
            throw new IllegalArgumentException(files + " must be PEM files of a certificate and its unencrypted key");
        }
    }

    /** Of a kubeconfig that names its client certificate's files. */
    static Optional<RenewedKeys> of(Config config) {
        String certificate = config.getClientCertFile();
        String key = config.getClientKeyFile();
        if (Utils.isNullOrEmpty(certificate) || Utils.isNullOrEmpty(key)) {
            return Optional.empty();
        }
        return Optional.of(new RenewedKeys(certificate, key, () -> {
            Config files = Config.empty();
            files.setClientCertFile(certificate);
            files.setClientKeyFile(key);
            ClientKey.applyTo(files, "client-certificate", "client-key");
            return SSLUtils.keyManagers(files);
        }));
    }

    private static List<Object> contents(List<Path> files) throws IOException {
        var contents = new ArrayList<Object>();
        for (Path file : files) {
            contents.add(ByteBuffer.wrap(Files.readAllBytes(file)));
        }
        return contents;
    }

    private synchronized X509ExtendedKeyManager newest() {
        try {
            List<Object> now = contents(files);
            if (!now.equals(read)) {
                read = now;
                keys = (X509ExtendedKeyManager) source.call()[0];
                LOG.info("took up the renewed certificate {}", files.get(0));
            }
        } catch (Exception unusable) {
            LOG.warn("{} cannot be used, so the last certificate is kept", files);
        }
        return keys;
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
        return newest().chooseEngineClientAlias(types, issuers, engine);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
        return newest().chooseEngineServerAlias(type, issuers, engine);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
        return newest().chooseClientAlias(types, issuers, socket);
    }

    @Override
    public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
        return newest().chooseServerAlias(type, issuers, socket);
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
        return keys.getClientAliases(type, issuers);
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
        return keys.getServerAliases(type, issuers);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return keys.getCertificateChain(alias);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return keys.getPrivateKey(alias);
    }
}
