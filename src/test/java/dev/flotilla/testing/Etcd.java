package dev.flotilla.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** The test fleet's etcd, reached as one of its API servers reaches it. */
public final class Etcd {
    private final List<String> serverArguments;

    public Etcd(TestFleet fleet) {
        String port = "--secure-port=" + URI.create(fleet.url(TestFleet.HUB)).getPort();
        serverArguments = ProcessHandle.current()
                .descendants()
                .flatMap(process -> process.info().arguments().stream())
                .map(List::of)
                .filter(arguments -> arguments.contains(port))
                .findFirst()
                .orElseThrow();
    }

    /** Forgets every revision before that one. */
    public void compact(long revision) {
        var identity = PemSslStoreDetails.forCertificate("file:" + option("certfile"))
                .withPrivateKey("file:" + option("keyfile"));
        var authority = PemSslStoreDetails.forCertificate("file:" + option("cafile"));
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(
                        SslBundle.of(new PemSslStoreBundle(identity, authority)).createSslContext())
                .build();
        HttpRequest request = HttpRequest.newBuilder(URI.create(option("servers") + "/v3/kv/compaction"))
                .POST(HttpRequest.BodyPublishers.ofString(
                        Json.text(Json.object().put("revision", revision))))
                .build();
        try {
            HttpResponse<String> reply = client.send(request, HttpResponse.BodyHandlers.ofString());
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        } catch (IOException | InterruptedException failure) {
            throw new AssertionError("etcd did not answer", failure);
        }
    }

    private String option(String name) {
        String prefix = "--etcd-" + name + "=";
        return serverArguments.stream()
                .filter(argument -> argument.startsWith(prefix))
                .findFirst()
                .orElseThrow()
                .substring(prefix.length());
    }
}
