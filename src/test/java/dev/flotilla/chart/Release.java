package dev.flotilla.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The release "flotilla" on a member of the test fleet, in a new namespace that admits only restricted pods. */
final class Release implements AutoCloseable {
    static final ResourceType STATEFUL_SET = ResourceType.namespaced("apps/v1", "StatefulSet", "statefulsets");
    static final ResourceType CRON_JOB = ResourceType.namespaced("batch/v1", "CronJob", "cronjobs");
    static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");
    private static final String HOST = "member1";

    final ApiServer host;
    final Helm helm;

    Release(Path folder) {
        Helm.require();
        host = TestFleet.shared().member(HOST);
        String namespace = host.create(Kinds.NAMESPACE, Json.parse("""
                {"metadata": {"generateName": "chart-", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
                """))
                .at("/metadata/name")
                .asString();
        helm = new Helm(folder, TestFleet.shared().kubeconfig(HOST), namespace);
    }

    String namespace() {
        return helm.namespace();
    }

    Key key(String name) {
        return new Key(namespace(), name);
    }

    void install(String values) throws IOException, InterruptedException {
        helm.run("install", "flotilla", Helm.CHART, "--set=" + values).success();
    }

    Outcome upgrade(String values) throws IOException, InterruptedException {
        return helm.run("upgrade", "flotilla", Helm.CHART, "--reset-then-reuse-values", "--set=" + values);
    }

    ObjectNode get(ResourceType type, String name) {
        return host.get(type, key(name)).orElseThrow(() -> new AssertionError("the release lacks " + name));
    }

    Map<String, String> secret(String name) {
        return decoded(get(Kinds.SECRET, name));
    }

    /** The Service exists, and its pods' certificate has its name. */
    void requireCertified(String service) {
        get(Kinds.SERVICE, service);
        String certificate = secret("flotilla-authority").get(service.contains("etcd") ? "etcd.crt" : "apiserver.crt");
        assertThat(certifiedNames(certificate)).contains(service + "." + namespace() + ".svc");
    }

    static Map<String, String> decoded(JsonNode secret) {
        Map<String, String> data = Json.strings(secret.path("data"));
        data.replaceAll((name, encoded) -> new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8));
        return data;
    }

    static X509Certificate certificate(String pem) {
        try {
            return (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(pem.getBytes(StandardCharsets.UTF_8)));
        } catch (CertificateException malformed) {
            throw new AssertionError(malformed);
        }
    }

    static List<Object> certifiedNames(String pem) {
        try {
            return certificate(pem).getSubjectAlternativeNames().stream()
                    .<Object>map(name -> name.get(1))
                    .toList();
        } catch (CertificateException malformed) {
            throw new AssertionError(malformed);
        }
    }

    @Override
    public void close() {
        host.delete(Kinds.NAMESPACE, Key.clusterScoped(namespace()), "");
    }
}
