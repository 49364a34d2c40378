package dev.flotilla.chart;

import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.node.ObjectNode;

/** A release that runs as local processes, as its operator uses it. Its one member is the test fleet's second. */
final class LocalHub implements AutoCloseable {
    static final String CLUSTER = "charted";
    static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String MEMBER = "member2";

    final Transport transport = new Transport();
    final LocalPods pods;
    final ApiServer member = TestFleet.shared().member(MEMBER);
    private final Release release;
    private Path kubeconfig;
    private ApiServer api;

    LocalHub(Release release, Path folder) throws IOException, InterruptedException {
        this.release = release;
        pods = new LocalPods(release, folder, transport);
    }

    /** Starts whatever of etcd and the API server does not run. */
    void startStore() throws IOException, InterruptedException {
        pods.start(Release.STATEFUL_SET, "flotilla-etcd");
        pods.start(Kinds.DEPLOYMENT, "flotilla-apiserver");
        kubeconfig = pods.kubeconfig("flotilla-admin", "flotilla-apiserver");
        api = transport.connect(kubeconfig);
    }

    void start() throws IOException, InterruptedException {
        startStore();
        pods.start(Kinds.DEPLOYMENT, "flotilla");
        pods.start(Kinds.DEPLOYMENT, "flotilla-controller-manager");
    }

    /** The controller manager goes too: it would exit on losing its lease, and no kubelet here starts it again. */
    void killApiServers() {
        pods.kill("flotilla-controller-manager-0");
        pods.runningOf("flotilla-apiserver").forEach(pods::kill);
    }

    ApiServer api() {
        return api;
    }

    Outcome flotilla(String... arguments) {
        return Outcome.ofFlotilla(Stream.concat(Stream.of(arguments), Stream.of("--kubeconfig=" + kubeconfig))
                .toArray(String[]::new));
    }

    /** Runs join or unjoin. */
    void register(String command) {
        flotilla(command, CLUSTER, "--cluster-kubeconfig=" + TestFleet.shared().kubeconfig(MEMBER))
                .success();
    }

    /** Tries again, as a pipeline would, while a part of the hub is away. */
    void create(ResourceType type, ObjectNode object) {
        await().pollDelay(Duration.ZERO).atMost(PATIENCE).ignoreExceptions().until(() -> {
            try {
                return api.create(type, object) != null;
            } catch (ApiException failure) {
                return failure.conflict();
            }
        });
    }

    /** Makes a namespace whose ConfigMaps, Secrets and Deployments all go to the member. */
    void propagate(String namespace) {
        create(Kinds.NAMESPACE, Samples.yaml("metadata: {name: %s}", namespace));
        create(Kinds.POLICY, Samples.yaml("""
            metadata: {namespace: %s, name: all}
            spec:
              resourceSelectors:
                - {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {sent: "yes"}}}
                - {apiVersion: v1, kind: Secret}
                - {apiVersion: apps/v1, kind: Deployment}
              placement: {}
            """, namespace));
    }

    void createConfigMap(Key key, String value) {
        create(
                Release.CONFIG_MAP,
                Samples.yaml(
                        "{metadata: {namespace: %s, name: %s, labels: {sent: 'yes'}}, data: {value: %s}}",
                        key.namespace(), key.name(), value));
    }

    /** As the scraper, trusting only the admin port's present authority. */
    HttpResponse<String> scrape(String token, String path) throws IOException, InterruptedException {
        String authority = release.secret("flotilla-tls").get("ca.crt");
        SSLContext trusting = SslBundle.of(new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate(authority)))
                .createSslContext();
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("https://127.0.0.1:" + pods.port("flotilla-0", 8080) + path))
                .header("Authorization", "Bearer " + token)
                .build();
        return HttpClient.newBuilder().sslContext(trusting).build().send(request, BodyHandlers.ofString());
    }

    @Override
    public void close() {
        transport.close();
        pods.close();
    }
}
