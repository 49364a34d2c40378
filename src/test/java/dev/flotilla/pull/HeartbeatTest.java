package dev.flotilla.pull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeartbeatTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    /** A look is {@code second:version}, with {@code !} for a silent member and {@code ?} for a Cluster that is Unknown. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a Lease that is found gets its whole time     | 0:1               | 40 | 0 first
        a renewal puts its end off                    | 0:1 10:2          | 50 | 0 first
        a look without a renewal does not             | 0:1 10:1          | 40 | 0 first
        a missed renewal ends the contact             | 0:1 20:1          | 40 |
        the next one begins another                   | 0:1 20:1 25:2     | 65 | 25 again
        a silent member is no contact, though renewed | 0:1 10:2!         | 50 |
        nor is one that is found silent               | 0:1!              | 40 |
        its return begins a contact                   | 0:1 10:2! 12:3    | 52 | 12 again
        our own verdict is no sign of life            | 0:1 40:1 41:1?    | 40 |
        the agent's overruling it is one              | 0:1 41:1? 50:1    | 90 | 50 again
        """)
    void tellsWhenALeaseRunsOutAndSinceWhenTheMemberAnswers(String rule, String looks, int runsOut, String contact) {
        Heartbeat heartbeat = null;
        for (String look : looks.split(" ", -1)) {
            String[] parts = look.split("[:!?]", -1);
            var lease = new Heartbeat.Lease(parts[1], 40, look.endsWith("!"));
            Cluster cluster = cluster(look.endsWith("?") ? "Unknown" : "True");
            Instant now = START.plusSeconds(Integer.parseInt(parts[0]));
            heartbeat = heartbeat == null ? Heartbeat.found(lease, cluster, now) : heartbeat.next(lease, cluster, now);
        }

        assertThat(heartbeat.runsOutAt()).isEqualTo(START.plusSeconds(runsOut));
        assertThat(Optional.ofNullable(heartbeat.contact())
                        .map(known -> Duration.between(START, known.since()).toSeconds()
                                + (known.first() ? " first" : " again")))
                .isEqualTo(Optional.ofNullable(contact));
    }

    @ParameterizedTest
    @CsvSource({"0, 60", "-5, 60", "4, 4", "2147483647, 600"})
    void anAgentChoosesItsLeasesDurationWithinLimits(long asked, long given) {
        assertThat(new Heartbeat.Lease("1", asked, false).duration()).hasSeconds(given);
    }

    private static Cluster cluster(String ready) {
        return Flow.read(
                Cluster.class,
                "{metadata: {name: east}, spec: {syncMode: Pull}, status: {conditions: [{type: Ready, status: '" + ready
                        + "'}]}}");
    }
}
