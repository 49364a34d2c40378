package dev.flotilla.enrolment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.testing.Samples;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StandingTest {
    private static final AgentAccount ACCOUNT = new AgentAccount("edge", "0000000a");
    private static final Meta ANCHOR = new Grant(ACCOUNT).anchor("u").metadata();
    private static final Cluster CLUSTER =
            Samples.read(Cluster.class, "{metadata: {name: edge, uid: u}, spec: {syncMode: Pull}}");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an open invitation waits               | 2030-01-01T12:00:01Z | u | agent.edge.0000000a | Pull | '' | INVITED
            a spent one leaves the rights          |                      | u | agent.edge.0000000a | Pull | '' | ENROLLED
            an unused one takes its Cluster along  | 2030-01-01T12:00:00Z | u | agent.edge.0000000a | Pull | '' | ABANDONED
            but not one that someone else made     | 2030-01-01T12:00:00Z | u | ''                  | Pull | '' | EXPIRED
            nor one that has been invited again    | 2030-01-01T12:00:00Z | u | agent.edge.0000000b | Pull | '' | EXPIRED
            nor one that has had a member          | 2030-01-01T12:00:00Z | u | agent.edge.0000000a | Pull | m  | EXPIRED
            nor one in push mode                   | 2030-01-01T12:00:00Z | u | agent.edge.0000000a | Push | '' | EXPIRED
            a date that cannot be read is over     | tomorrow             | u | ''                  | Pull | m  | EXPIRED
            a later Cluster of the name is another |                      | v | ''                  | Pull | m  | REVOKED
            """)
    void followsTheInvitationAndTheCluster(
            String rule, String end, String uid, String invited, String mode, String id, Standing expected) {
        Cluster cluster = Samples.read(
                Cluster.class,
                "{metadata: {name: edge, uid: %s, annotations: {%s: '%s'}}, spec: {syncMode: %s, id: '%s'}}",
                uid,
                Grant.INVITED,
                invited,
                mode,
                id);
        Meta invitation = end == null ? null : Meta.named(new Key("", "")).withAnnotation(Grant.EXPIRES, end);

        assertThat(Standing.of(ACCOUNT, ANCHOR, cluster, invitation, Samples.NOW))
                .isEqualTo(expected);
    }

    @Test
    void rightsLastThroughADrainAndNoLonger() {
        Cluster draining = CLUSTER.withMetadata(CLUSTER.metadata().withDeletionTimestamp(Samples.NOW));

        assertThat(Standing.of(ACCOUNT, ANCHOR, draining, null, Samples.NOW)).isEqualTo(Standing.ENROLLED);
        assertThat(Standing.of(ACCOUNT, ANCHOR, null, null, Samples.NOW)).isEqualTo(Standing.REVOKED);
    }

    @Test
    void deletingTheAnchorRevokes() {
        assertThat(Standing.of(ACCOUNT, ANCHOR.withDeletionTimestamp(Samples.NOW), CLUSTER, null, Samples.NOW))
                .isEqualTo(Standing.REVOKED);
        assertThat(Standing.of(ACCOUNT, null, CLUSTER, null, Samples.NOW)).isEqualTo(Standing.REVOKED);
    }
}
