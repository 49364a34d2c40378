package dev.flotilla.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.sandbox.SandboxMember;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.SelfSigned;
import dev.flotilla.testing.TestFleet;
import dev.flotilla.testing.TunnelProxy;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RegistrationIT {
    private static final String NAME = "member3";
    private static final Key CLUSTER = Key.clusterScoped(NAME);
    private static final RegistrationObjects OBJECTS = new RegistrationObjects(NAME);

    private static final TestFleet FLEET = TestFleet.shared();

    private final ApiServer hub = FLEET.hub();
    private final ApiServer member = FLEET.member(NAME);

    @BeforeAll
    static void startControlPlane() {
        FLEET.startControlPlane();
    }

    @ParameterizedTest(name = "{0} {1} on {2}")
    @CsvSource(delimiter = '|', textBlock = """
            join   | other   | member3 | registered already, as member3
            join   | other   | hub     | cannot be its own member
            join   | Not_DNS | member3 | cannot name a cluster
            unjoin | member3 | member1 | leads to a different cluster
            """)
    void refusesBeforeChangingAnything(String command, String name, String cluster, String why) {
        assertThat(run(command, name, cluster).failure()).contains(why);

        assertThat(member.get(RegistrationObjects.ACCOUNT, new RegistrationObjects("other").account()))
                .isEmpty();
        assertThat(hub.list(Kinds.CLUSTER, ""))
                .hasSize(3)
                .noneMatch(each -> each.path("metadata").has("deletionTimestamp"));
    }

    @Test
    void joiningAgainKeepsTheDescriptionAndRepairsTheSecret() {
        Cluster before = cluster();
        hub.patch(Kinds.SECRET, OBJECTS.hubSecret(), Json.parse("{\"stringData\": {\"token\": \"stale\"}}"));

        assertThat(run("join", NAME, NAME).success()).startsWith("Refreshed");

        assertThat(cluster().spec().withTaints(List.of()))
                .isEqualTo(before.spec().withTaints(List.of()));
        assertThat(cluster().metadata().labels()).isEqualTo(before.metadata().labels());
        assertHubHoldsTheMembersToken();
    }

    @Test
    void theHubTakesOverTheProxyAndTheServerName(@TempDir Path folder) throws IOException {
        try (var proxy = new TunnelProxy(
                ServerSocketFactory.getDefault(), URI.create(FLEET.url(NAME)).getPort())) {
            JsonNode kubeconfig = KubernetesYaml.read(Files.readString(FLEET.kubeconfig(NAME)));
            // The member's certificate does not have this address, and only the proxy leads from it to the member.
            String server = "https://127.0.0.2:" + proxy.port();
            kubeconfig
                    .withObject("/clusters/0/cluster")
                    .put("server", server)
                    .put("tls-server-name", "localhost")
                    .put("proxy-url", "http://ann:hunter2@127.0.0.1:" + proxy.port());
            Path file = Files.writeString(folder.resolve("config"), kubeconfig.toString());
            String onHub = "--kubeconfig=" + FLEET.kubeconfig(TestFleet.HUB);
            try {
                Outcome.ofFlotilla("join", NAME, onHub, "--cluster-kubeconfig=" + file)
                        .success();

                assertThat(cluster().spec().proxyURL()).isEqualTo("http://127.0.0.1:" + proxy.port());
                try (var transport = new Transport();
                        ApiServer asTheHub = HubCredentials.connect(transport, hub, NAME)) {
                    assertThat(RegistrationObjects.idOf(asTheHub))
                            .isEqualTo(cluster().spec().id());
                }
                assertThat(proxy.lines().stream().filter(line -> line.endsWith(SelfSigned.base64("ann:hunter2"))))
                        .hasSizeGreaterThan(1);
            } finally {
                run("join", NAME, NAME).success();
            }
        }
        assertThat(cluster().spec().proxyURL()).isEmpty();
        assertThat(hub.get(Kinds.SECRET, OBJECTS.hubSecret())
                        .orElseThrow()
                        .path("data")
                        .propertyNames())
                .containsExactlyInAnyOrder("token", "caBundle");
        await().atMost(Duration.ofMinutes(1)).until(() -> cluster().ready());
    }

    @Test
    void unjoinLeavesNothingAndJoinStartsOver() {
        try {
            assertThat(run("unjoin", NAME, NAME).success()).startsWith("Removed member3.");

            assertThat(hub.get(Kinds.CLUSTER, CLUSTER)).isEmpty();
            assertThat(member.get(RegistrationObjects.ROLE_BINDING, OBJECTS.role()))
                    .isEmpty();
            assertThat(member.get(RegistrationObjects.ACCOUNT, OBJECTS.account()))
                    .isEmpty();
            assertThat(run("unjoin", NAME, NAME).success()).contains("no cluster named");
            assertThat(run("join", "member1", NAME).failure()).contains("belongs to another cluster");
            assertThat(run("join", "member1-impersonator", NAME).failure()).contains("in use by cluster member1");
            assertThat(run("join", NAME, NAME, "--labels=not a key=x").failure())
                    .contains("not a key");
            assertThat(member.get(RegistrationObjects.ROLE, OBJECTS.role())).isEmpty();
        } finally {
            joinAgain();
        }
        assertHubHoldsTheMembersToken();
    }

    @Test
    void aLastingTokenStaysUntilItsSecretIsDeleted() {
        member.delete(Kinds.SECRET, OBJECTS.account(), "");
        run("join", NAME, NAME, "--credential-lifetime=0s").success();
        String lasting = storedIn(OBJECTS.hubSecret());
        assertThat(MemberToken.of(lasting)).isEmpty();

        run("join", NAME, NAME).success();
        assertThat(storedIn(OBJECTS.hubSecret())).isEqualTo(lasting);

        member.delete(Kinds.SECRET, OBJECTS.account(), "");
        run("join", NAME, NAME).success();
        assertHubHoldsTheMembersToken();
        await().atMost(Duration.ofMinutes(1)).until(() -> cluster().ready());
    }

    @Test
    void aTokenThatIsDueIsRenewed() {
        FLEET.startControlPlane();
        Key secret = cluster().spec().impersonatorSecretRef().key();
        // No server issues a token in the past. Nothing uses this one meanwhile, so it needs no signature.
        ObjectNode claims =
                Json.parse(Base64.getUrlDecoder().decode(storedIn(secret).split("\\.", -1)[1]));
        Instant issued = Instant.now().minus(Duration.ofDays(1));
        claims.put("iat", issued.getEpochSecond())
                .put("exp", issued.plus(Duration.ofDays(7)).getEpochSecond());
        String due = "e30."
                + Base64.getUrlEncoder().encodeToString(claims.toString().getBytes(StandardCharsets.UTF_8)) + ".none";
        hub.patch(Kinds.SECRET, secret, Samples.yaml("stringData: {token: '%s'}", due));

        await().atMost(Duration.ofMinutes(1)).until(() -> !storedIn(secret).equals(due));
        assertThat(tokenIn(secret).orElseThrow().renewal()).isInTheFuture();
        ObjectNode review = member.create(
                ResourceType.clusterScoped("authentication.k8s.io/v1", "TokenReview", "tokenreviews"),
                Samples.yaml("spec: {token: '%s'}", storedIn(secret)));
        assertThat(review.at("/status/user/username").asString()).endsWith(":karmada-impersonator");
    }

    @Test
    void aStrangerIsNotReadyUntilItIsAcceptedAsRebuilt() {
        hub.patch(
                Kinds.CLUSTER,
                CLUSTER,
                Samples.yaml("metadata: {annotations: {%s: before-the-rebuild}}", Annotations.MEMBER_UID));
        try {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(cluster().status().conditions())
                            .anyMatch(condition ->
                                    !condition.holds() && condition.reason().equals(Identity.MISMATCH)));
            assertThat(run("join", NAME, NAME).failure()).contains("--rebuilt");
        } finally {
            run("join", NAME, NAME, "--rebuilt").success();
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> cluster().ready());
    }

    @Test
    void forceRemovesWhatNoControlPlaneWill() {
        FLEET.stopControlPlane();
        try {
            String kubeconfig = "--kubeconfig=" + FLEET.kubeconfig(TestFleet.HUB);
            assertThat(Outcome.ofFlotilla("unjoin", NAME, kubeconfig, "--wait=0")
                            .failure())
                    .contains("--force");
            assertThat(run("join", NAME, NAME).failure()).contains("still being removed");

            assertThat(Outcome.ofFlotilla("unjoin", NAME, kubeconfig, "--wait=0", "--force")
                            .success())
                    .contains("by force");

            assertThat(hub.get(Kinds.CLUSTER, CLUSTER)).isEmpty();
        } finally {
            joinAgain();
        }
    }

    private void joinAgain() {
        SandboxMember description = SandboxMember.ALL.get(2);
        FLEET.joinAgain(NAME);
        assertThat(cluster().spec().zones()).containsExactly(description.zone());
        assertThat(cluster().metadata().labels()).containsAllEntriesOf(description.labels());
    }

    private void assertHubHoldsTheMembersToken() {
        ObjectNode secret = hub.get(Kinds.SECRET, OBJECTS.hubSecret()).orElseThrow();
        MemberToken token = tokenIn(OBJECTS.hubSecret()).orElseThrow();
        assertThat(Duration.between(token.issued(), token.end())).isEqualTo(Duration.ofDays(7));
        assertThat(token.secretUid())
                .isEqualTo(member.get(Kinds.SECRET, OBJECTS.account())
                        .orElseThrow()
                        .at("/metadata/uid")
                        .asString());
        try (var transport = new Transport();
                ApiServer asTheHub = HubCredentials.connect(transport, hub, NAME)) {
            assertThat(RegistrationObjects.idOf(asTheHub))
                    .isEqualTo(cluster().spec().id());
        }
        assertThat(secret.at("/metadata/ownerReferences/0/uid").asString())
                .isEqualTo(cluster().metadata().uid());
    }

    private Optional<MemberToken> tokenIn(Key secret) {
        return MemberToken.of(storedIn(secret));
    }

    private String storedIn(Key secret) {
        return new String(
                Base64.getDecoder()
                        .decode(hub.get(Kinds.SECRET, secret)
                                .orElseThrow()
                                .at("/data/token")
                                .asString()),
                StandardCharsets.UTF_8);
    }

    private Cluster cluster() {
        return Json.read(hub.get(Kinds.CLUSTER, CLUSTER).orElseThrow(), Cluster.class);
    }

    private static Outcome run(String command, String name, String cluster, String... options) {
        Stream<String> arguments = Stream.of(
                command,
                name,
                "--kubeconfig=" + FLEET.kubeconfig(TestFleet.HUB),
                "--cluster-kubeconfig=" + FLEET.kubeconfig(cluster));
        return Outcome.ofFlotilla(Stream.concat(arguments, Stream.of(options)).toArray(String[]::new));
    }
}
