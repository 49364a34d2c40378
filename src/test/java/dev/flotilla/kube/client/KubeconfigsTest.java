package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsServer;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.SelfSigned;
import dev.flotilla.testing.TunnelProxy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ServerSocketFactory;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Each kubeconfig is used on a server that answers with what it has learned of its caller. */
class KubeconfigsTest {
    private static final String V1 = "client.authentication.k8s.io/v1";

    @TempDir
    static Path folder;

    private static KeyStore keys;
    private static HttpsServer server;
    private static Transport transport;

    @BeforeAll
    static void start() throws Exception {
        keys = SelfSigned.keys(folder);
        server = SelfSigned.serve(keys, exchange -> Json.text(Map.of("metadata", Map.of("seen", seenOf(exchange)))));
        transport = new Transport();
        writeKeys();
        writePlugins();
        Files.writeString(folder.resolve("token"), "from-file\n");
        Files.writeString(folder.resolve("two-lines"), "hunter2\nhunter2");
    }

    private static void writeKeys() throws Exception {
        String certificate = pem("CERTIFICATE", keys.getCertificate("server").getEncoded());
        String pkcs8 = new String(Base64.getDecoder().decode(SelfSigned.keyData(keys)), StandardCharsets.UTF_8);
        PrivateKeyInfo key = PrivateKeyInfo.getInstance(
                keys.getKey("server", "changeit".toCharArray()).getEncoded());
        var curve = key.getPrivateKeyAlgorithm().getParameters();
        var number = ECPrivateKey.getInstance(key.parsePrivateKey()).getKey();
        Files.writeString(folder.resolve("cert.pem"), certificate);
        Files.writeString(folder.resolve("pkcs8.pem"), pkcs8);
        Files.writeString(folder.resolve("both.pem"), certificate + pkcs8);
        Files.writeString(
                folder.resolve("sec1.pem"),
                pem("EC PARAMETERS", curve.toASN1Primitive().getEncoded())
                        + pem("EC PRIVATE KEY", new ECPrivateKey(number.bitLength(), number, curve).getEncoded()));
        Files.writeString(
                folder.resolve("ed25519.pem"),
                pem(
                        "PRIVATE KEY",
                        KeyPairGenerator.getInstance("Ed25519")
                                .generateKeyPair()
                                .getPrivate()
                                .getEncoded()));
        Files.write(
                folder.resolve("certificate.json"),
                Json.bytes(Map.of(
                        "apiVersion",
                        V1,
                        "status",
                        Map.of("clientCertificateData", certificate, "clientKeyData", pkcs8))));
    }

    private static void writePlugins() throws IOException {
        Map<String, String> plugins = Map.of(
                "chatty", """
                        echo 'signing in: {please wait' >&2
                        echo "$KUBERNETES_EXEC_INFO" > "$(dirname "$0")/asked.json"
                        printf '{"apiVersion": "%s", "status": {"token": "%%s%%s"}}' "$1" "$SUFFIX"
                        """.formatted(V1),
                "certifying", "cat \"$(dirname \"$0\")/certificate.json\"",
                "failing", "echo hunter2; exit 3",
                "babbling", "echo hunter2");
        for (var plugin : plugins.entrySet()) {
            Path file = Files.writeString(folder.resolve(plugin.getKey()), "#!/bin/sh\n" + plugin.getValue());
            assertThat(file.toFile().setExecutable(true)).isTrue();
        }
    }

    @AfterAll
    static void stop() {
        transport.close();
        server.stop(0);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a token                          | token: plain                            | authorization=Bearer plain
            a token file, beside the config  | tokenFile: token                        | authorization=Bearer from-file
            which goes before a token        | token: plain, tokenFile: token          | authorization=Bearer from-file
            unless it is missing             | token: plain, tokenFile: absent         | authorization=Bearer plain
            another user                     | as: ann                                 | impersonate-user=ann
            with groups                      | as: ann, as-groups: [a, b]              | impersonate-group=a,b
            with a UID                       | as: ann, as-uid: u1                     | impersonate-uid=u1
            with extras                      | as: ann, as-user-extra: {a.io/b: [c]}   | impersonate-extra-a.io%2fb=c
            a PKCS#8 EC key                  | client-certificate: cert.pem, client-key: pkcs8.pem | certificate=CN=stub
            an EC key after its parameters   | client-certificate: cert.pem, client-key: sec1.pem  | certificate=CN=stub
            a key in the certificate's file  | client-certificate: both.pem, client-key: both.pem  | certificate=CN=stub
            a plugin that writes to stderr   | exec: {apiVersion: V1, command: ./chatty, args: ['a$b;'], env: [{name: SUFFIX, value: c}]} | authorization=Bearer a$b;c
            a plugin that gives a key        | exec: {apiVersion: V1, command: ./certifying}       | certificate=CN=stub
            a plugin yields to a token       | token: plain, exec: {apiVersion: V1, command: ./failing} | authorization=Bearer plain
            """)
    void theServerLearnsWhoCalls(String rule, String user, String seen) throws IOException {
        assertThat(ask(kubeconfig("", user))).contains(seen);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the name is asked for         | server: 'https://localhost:PORT', tls-server-name: hooks.tools.svc | name=hooks.tools.svc
            it may be an address          | server: 'https://localhost:PORT', tls-server-name: 127.0.0.1 | authorization=Bearer plain
            a bare server means TLS       | server: '127.0.0.1:PORT'  | authorization=Bearer plain
            lists are compressed          | ''                        | accept-encoding=gzip
            unless that is turned off     | disable-compression: true | accept-encoding=identity
            """)
    void theClusterIsReachedAsDescribed(String rule, String cluster, String seen) throws IOException {
        assertThat(ask(kubeconfig(cluster, "token: plain"))).contains(seen);
    }

    @Test
    void aCertificateForOnlyTheDialledAddressIsRefusedUnderAnotherName() throws IOException {
        Path kubeconfig = kubeconfig("tls-server-name: other.tools.svc", "");
        assertThatThrownBy(() -> ask(kubeconfig)).hasMessageContaining("other.tools.svc");
    }

    @ParameterizedTest
    @CsvSource({"http", "https"})
    void aProxyIsUsedWithItsPassword(String scheme) throws Exception {
        ServerSocketFactory sockets = scheme.equals("http")
                ? ServerSocketFactory.getDefault()
                : SelfSigned.context(keys).getServerSocketFactory();
        try (var proxy = new TunnelProxy(sockets, server.getAddress().getPort())) {
            String url = scheme + "://ann:p%40ss:word@127.0.0.1:" + proxy.port();
            assertThat(ask(kubeconfig("proxy-url: '" + url + "'", "token: plain")))
                    .contains("authorization=Bearer plain")
                    .noneMatch(seen -> seen.startsWith("proxy-"));
            assertThat(proxy.lines())
                    .contains("CONNECT 127.0.0.1:" + server.getAddress().getPort() + " HTTP/1.1")
                    .anyMatch(line -> line.endsWith("Basic " + SelfSigned.base64("ann:p@ss:word")));
        }
    }

    @Test
    void aProxyThatNobodyVouchesForIsToldNothing() throws Exception {
        ServerSocketFactory sockets =
                SelfSigned.context(SelfSigned.keys(folder)).getServerSocketFactory();
        try (var proxy = new TunnelProxy(sockets, server.getAddress().getPort())) {
            Path kubeconfig = kubeconfig("proxy-url: 'https://ann:word@127.0.0.1:" + proxy.port() + "'", "");
            assertThatThrownBy(() -> ask(kubeconfig)).hasMessageContaining("cannot reach");
            assertThat(proxy.lines()).isEmpty();
        }
    }

    @Test
    void aPluginIsToldOfTheClusterIfItAsks() throws Exception {
        Transport.configOf(
                kubeconfig(
                        "extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: hub}}]",
                        "exec: {apiVersion: V1, command: ./chatty, args: [a], interactiveMode: Never, provideClusterInfo: true}"));
        assertThat(Json.parse(Files.readString(folder.resolve("asked.json"))))
                .isEqualTo(Samples.yaml("""
                        {apiVersion: %s, kind: ExecCredential, spec: {interactive: false, cluster:
                          {server: 'https://127.0.0.1:%d', certificate-authority-data: %s, config: {audience: hub}}}}""", V1, server.getAddress().getPort(), SelfSigned.caBundle(keys)));
    }

    @Test
    void severalFilesAreMergedWithTheFirstWinning() throws IOException {
        Path elsewhere = Files.createDirectories(folder.resolve("elsewhere"));
        Files.writeString(elsewhere.resolve("token"), "from-elsewhere");
        Path first = Files.writeString(elsewhere.resolve("config"), "users: [{name: user, user: {tokenFile: token}}]");
        assertThat(Kubeconfigs.read(List.of(first, kubeconfig("", "token: plain")), false)
                        .getOauthTokenProvider()
                        .getToken())
                .isEqualTo("from-elsewhere");
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            server: ''                         | ''                      | server is not set
            proxy-url: 'ftp://a:hunter2@proxy' | ''                      | proxy-url must be
            tls-server-name: 'a b'             | ''                      | tls-server-name must be
            certificate-authority: absent      | ''                      | certificate-authority: cannot read
            certificate-authority: two-lines   | ''                      | certificate-authority holds no valid
            insecure-skip-tls-verify: hunter2  | ''                      | at clusters.cluster.insecure-skip-tls-verify
            '' | tokenFile: absent                                       | tokenFile: cannot read
            '' | tokenFile: two-lines                                    | tokenFile holds no usable token
            '' | as-groups: [a]                                          | need a user in as
            '' | auth-provider: {name: gcp}                              | auth-provider: only oidc
            '' | client-certificate: cert.pem                            | client-key holds no
            '' | client-certificate: two-lines, client-key: pkcs8.pem    | client-certificate holds no
            '' | client-certificate: cert.pem, client-key: ed25519.pem   | client-key must be an RSA or EC key
            '' | exec: {apiVersion: v9, command: ./chatty}               | exec.apiVersion must be
            '' | exec: {apiVersion: V1, command: ./absent, installHint: Install it.} | exec.command ./absent cannot be started. Install it.
            '' | exec: {apiVersion: V1, command: ./failing}              | ended with status 3
            '' | exec: {apiVersion: V1, command: ./babbling}             | printed no valid ExecCredential
            '' | exec: {apiVersion: V1, command: ./chatty}               | neither a token nor a certificate
            """)
    void whatCannotBeUsedIsRefusedByItsName(String cluster, String user, String message) throws IOException {
        Path kubeconfig = kubeconfig(cluster, user);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Transport.configOf(kubeconfig))
                .withMessageContainingAll(kubeconfig.toString(), message)
                .withMessageNotContaining("hunter2");
    }

    private static Path kubeconfig(String cluster, String user) throws IOException {
        String port = Integer.toString(server.getAddress().getPort());
        ObjectNode kubeconfig = Samples.yaml("""
                current-context: here
                contexts: [{name: here, context: {cluster: cluster, user: user}}]
                clusters: [{name: cluster, cluster: {server: 'https://127.0.0.1:%s', certificate-authority: cert.pem}}]
                users: [{name: user, user: {%s}}]
                """, port, user.replace("V1", V1));
        kubeconfig.withObject("/clusters/0/cluster").setAll(Samples.yaml("{%s}", cluster.replace("PORT", port)));
        return Files.writeString(folder.resolve("config"), kubeconfig.toString());
    }

    private static List<String> ask(Path kubeconfig) {
        try (ApiServer connection = transport.connect(kubeconfig)) {
            return connection
                    .send(Request.of(Request.Verb.GET, Kinds.NAMESPACE, new Key("", ""), null))
                    .at("/metadata/seen")
                    .valueStream()
                    .map(seen -> seen.asString())
                    .toList();
        }
    }

    private static List<String> seenOf(HttpsExchange exchange) {
        var seen = new ArrayList<String>();
        exchange.getRequestHeaders()
                .forEach((name, values) -> seen.add(name.toLowerCase(Locale.ROOT) + "=" + String.join(",", values)));
        ((ExtendedSSLSession) exchange.getSSLSession())
                .getRequestedServerNames()
                .forEach(name -> seen.add("name=" + ((SNIHostName) name).getAsciiName()));
        seen.add("certificate=" + SelfSigned.callerOf(exchange));
        return seen;
    }

    private static String pem(String type, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(type, Base64.getMimeEncoder().encodeToString(content));
    }
}
