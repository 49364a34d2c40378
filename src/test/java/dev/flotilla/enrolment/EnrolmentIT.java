package dev.flotilla.enrolment;

import static dev.flotilla.enrolment.Invited.answer;
import static dev.flotilla.enrolment.Invited.invite;
import static dev.flotilla.enrolment.Invited.run;
import static dev.flotilla.enrolment.Invited.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** The life of an invitation and of a credential. The test stands in for the rest of the agent. */
class EnrolmentIT {
    private static final TestFleet FLEET = TestFleet.shared();

    private final ApiServer hub = FLEET.hub();
    private final ApiServer member = FLEET.member("member1");
    private final Transport transport = new Transport();
    private final List<String> invited = new ArrayList<>();
    private Instant now = Instant.now();

    @BeforeAll
    static void startControlPlane() {
        FLEET.startControlPlane();
    }

    @AfterEach
    void removeClusters() {
        for (String name : invited) {
            Invited.remove(name);
            new CredentialStore(member, name).delete();
            assertThat(partsOf(name)).isEmpty();
        }
        transport.close();
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            Not_DNS | --region=a                  | cannot name a cluster
            refused | --labels=not a key=x        | not a key
            refused | --valid-for=5m              | between 10m and 24h
            refused | --credential-lifetime=400d  | between 10m and 365d
            refused | --hub-url=http://127.0.0.1  | must be an https URL
            refused | --hub-proxy=ftp://127.0.0.1 | http, https or socks5
            refused | --image=a;b                 | not the name of an image
            """)
    void refusesBeforeChangingAnything(String name, String option, String why) {
        assertThat(run("invite", name, option).failure()).contains(why);
        assertThat(hub.get(Kinds.CLUSTER, Key.clusterScoped(name))).isEmpty();
        assertThat(partsOf(name)).isEmpty();
    }

    @Test
    void aCredentialIsKeptRenewedAndReplaced() {
        Invitation invitation = inviteUntilTheEnd("kept");
        var store = new CredentialStore(member, "kept");
        try (CredentialKeeper keeper = accept(invitation)) {
            Credential first = store.read().orElseThrow();
            assertThat(lifetimeOf(invitation.token())).isEqualTo(Duration.ofHours(1));
            assertThat(lifetimeOf(first.token())).isEqualTo(Duration.ofDays(30));

            keeper.keep();
            assertThat(hub.get(Kinds.SECRET, invitation.account().key())).isEmpty();
            assertThat(store.read()).contains(first);

            now = now.plus(Duration.ofDays(1));
            keeper.keep();
            assertThat(keeper.hubConfig().getOauthTokenProvider().getToken())
                    .isEqualTo(store.read().orElseThrow().token())
                    .isNotEqualTo(first.token());
        }

        Credential renewed = store.read().orElseThrow();
        try (CredentialKeeper restarted = accept(withHubAway(invitation))) {
            now = now.plus(Duration.ofDays(2));
            restarted.keep();
            assertThat(restarted.hubConfig().getOauthTokenProvider().getToken()).isEqualTo(renewed.token());
        }

        ApiServer old = transport.connect(invitation.hub().toConfig(renewed::token));
        assertThat(run("invite", "kept").failure()).contains("--replace");
        assertThat(readsItsCluster(old, "kept")).isEqualTo("allowed");
        try (CredentialKeeper successor = accept(invite("kept", "--replace"))) {
            assertThat(readsItsCluster(transport.connect(successor.hubConfig()), "kept"))
                    .isEqualTo("allowed");
            assertThat(readsItsCluster(old, "kept")).containsPattern("HTTP 40[13]");
        }
    }

    @Test
    void aSpentInvitationIsRefused() {
        Invitation invitation = inviteUntilTheEnd("spent");
        // Spent by other means, since the hub would remember for ten seconds that the token was good.
        hub.delete(Kinds.SECRET, invitation.account().key(), "");

        assertThatThrownBy(() -> new CredentialKeeper(invitation, member, transport, () -> now))
                .hasMessageContaining("has expired, been used or been withdrawn");
    }

    @Test
    void anExpiredInvitationIsRefusedAndCollectedWithItsCluster() {
        inviteUntilTheEnd("late");
        Invitation invitation = invite("late");
        expire(invitation);

        soon().until(() -> partsOf("late").isEmpty());
        assertThatThrownBy(() -> new CredentialKeeper(invitation, member, transport, () -> now))
                .hasMessageContaining("has expired");
        assertThat(hub.get(Kinds.CLUSTER, Key.clusterScoped("late"))
                        .filter(cluster -> !cluster.path("metadata").has("deletionTimestamp")))
                .isEmpty();
    }

    @Test
    void anInvitationLeavesAPushClusterAsItIsAndIsForThatMemberOnly() {
        Invitation invitation = invite("member2");

        assertThatThrownBy(() -> new CredentialKeeper(invitation, member, transport, () -> now))
                .hasMessageContaining("is for another cluster");
        expire(invitation);

        soon().until(() -> partsOf("member2").isEmpty());
        ObjectNode cluster =
                hub.get(Kinds.CLUSTER, Key.clusterScoped("member2")).orElseThrow();
        assertThat(cluster.at("/spec/syncMode").asString()).isEqualTo("Push");
        assertThat(cluster.path("metadata").has("deletionTimestamp")).isFalse();
    }

    @Test
    @Tag("drill")
    void rightsOnWorksOutlastTheirNamespacesDeletionAndEndWithTheCluster() {
        Invitation invitation = inviteUntilTheEnd("gone");
        var grant = new Grant(invitation.account());
        var work = new Key("karmada-es-gone", "held");
        hub.create(
                Kinds.WORK,
                Samples.yaml(
                        "{metadata: {namespace: %s, name: held, finalizers: [example.com/a]}, spec: {}}",
                        work.namespace()));
        try (CredentialKeeper keeper = accept(invitation)) {
            keeper.keep();
            ApiServer agent = transport.connect(keeper.hubConfig());

            hub.delete(Kinds.CLUSTER, Key.clusterScoped("gone"), "", "", "Foreground");
            soon().until(() -> Writes.metadata(
                            hub, Grant.ROLE_BINDING, grant.worksBinding().key())
                    .orElseThrow()
                    .terminating());
            assertThat(agent.get(Kinds.WORK, work)).isPresent();
            hub.patch(Kinds.WORK, work, Samples.yaml("metadata: {finalizers: null}"));

            soon().until(() -> partsOf("gone").isEmpty());
            assertThat(hub.get(Kinds.CLUSTER, Key.clusterScoped("gone"))).isEmpty();
            assertThat(readsItsCluster(agent, "gone")).containsPattern("HTTP 40[13]");
        }
    }

    private Invitation inviteUntilTheEnd(String name) {
        invited.add(name);
        return invite(name);
    }

    /** The hub's authorizer learns of new rights a moment after they are written. */
    private CredentialKeeper accept(Invitation invitation) {
        return soon().ignoreException(IllegalStateException.class)
                .until(() -> new CredentialKeeper(invitation, member, transport, () -> now), keeper -> true);
    }

    private void expire(Invitation invitation) {
        hub.patch(
                Kinds.SECRET,
                invitation.account().key(),
                Samples.yaml(
                        "metadata: {annotations: {%s: '%s'}}",
                        Grant.EXPIRES, Instant.now().plusMillis(300)));
    }

    /** A member's server stands in for a hub that gives no service. */
    private static Invitation withHubAway(Invitation invitation) {
        return new Invitation(
                invitation.account(),
                new HubAddress(FLEET.url("member2"), invitation.hub().authority(), "", ""),
                "",
                invitation.token(),
                invitation.end(),
                invitation.credentialLifetime());
    }

    private static String readsItsCluster(ApiServer agent, String name) {
        return answer(() -> agent.get(Kinds.CLUSTER, Key.clusterScoped(name)));
    }

    private static Duration lifetimeOf(String token) {
        ObjectNode claims = Json.parse(Base64.getUrlDecoder().decode(token.split("\\.", -1)[1]));
        return Duration.ofSeconds(claims.get("exp").asLong() - claims.get("iat").asLong());
    }

    private List<ObjectNode> partsOf(String cluster) {
        var parts = new ArrayList<ObjectNode>();
        Stream<ResourceType> types = Stream.of(
                Grant.ACCOUNT,
                Kinds.SECRET,
                Grant.ROLE,
                Grant.ROLE_BINDING,
                Kinds.CLUSTER_ROLE,
                Grant.CLUSTER_ROLE_BINDING);
        types.forEach(type -> hub.list(
                Request.of(Request.Verb.GET, type, new Key("", ""), null)
                        .with("labelSelector", Grant.AGENT_OF + "=" + cluster),
                parts::add));
        return parts;
    }
}
