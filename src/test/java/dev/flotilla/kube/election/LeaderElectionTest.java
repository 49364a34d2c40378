package dev.flotilla.kube.election;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeaderElectionTest {
    private final ObjectStore hub = new ObjectStore("hub", InstantSource.fixed(Instant.EPOCH));
    private final MemoryServer admin = new MemoryServer(hub);
    private final Set<String> cutOff = new HashSet<>();
    private long nanos;

    // Their wall clocks are a day apart, and their monotonic clocks have different origins.
    private final LeaderElection first = candidate("first", 0);
    private final LeaderElection second = candidate("second", 86_400);

    @BeforeEach
    void electTheFirst() {
        admin.create(Kinds.NAMESPACE, Flow.tree("{metadata: {name: " + Names.SYSTEM_NAMESPACE + "}}"));
        pass(1);
    }

    @Test
    void aLeaderThatRenewsStaysTheLeader() {
        pass(60);
        assertThat(first.leading()).isTrue();
    }

    @Test
    void aLeaderThatIsCutOffStopsBeforeTheNextOneStarts() {
        cutOff.add("first");
        pass(10);
        assertThat(first.leading()).isFalse();
        assertThat(second.leading()).isFalse();
        pass(6);
        assertThat(second.leading()).isTrue();

        cutOff.clear();
        pass(30);
        assertThat(first.leading()).isFalse();
    }

    @Test
    void aLeaderWhoseRenewalHangsStopsByItself() {
        nanos += TimeUnit.SECONDS.toNanos(10);
        assertThat(first.leading()).isFalse();
    }

    @Test
    void resigningHandsOverAtOnceAndForGood() {
        first.resign();
        pass(1);
        assertThat(second.leading()).isTrue();
        cutOff.add("second");
        pass(60);
        assertThat(first.leading()).isFalse();
    }

    @Test
    void aDeletedLeaseIsStillRespected() {
        cutOff.add("first");
        admin.delete(Kinds.LEASE, LeaderElection.LEASE, "");
        pass(16);
        assertThat(second.leading()).isTrue();
    }

    @Test
    void twoNeverLeadAtOnceThroughRandomPartitions() {
        var random = new Random(1);
        var leaders = new HashSet<Boolean>();
        for (int round = 0; round < 500; round++) {
            cutOff.clear();
            Stream.of("first", "second").filter(name -> random.nextInt(3) == 0).forEach(cutOff::add);
            pass(1 + random.nextInt(20));
            if (first.leading() || second.leading()) {
                leaders.add(first.leading());
            }
        }
        assertThat(leaders).hasSize(2);
    }

    private void pass(int seconds) {
        for (int half = 0; half < seconds * 2; half++) {
            nanos += TimeUnit.MILLISECONDS.toNanos(500);
            for (LeaderElection candidate : List.of(first, second)) {
                candidate.step();
                assertThat(first.leading() && second.leading()).as("both lead").isFalse();
            }
        }
    }

    private LeaderElection candidate(String name, long skewSeconds) {
        return new LeaderElection(
                new MemoryServer(hub, () -> !cutOff.contains(name)),
                LeaderElection.LEASE,
                name,
                () -> Instant.ofEpochSecond(skewSeconds, nanos),
                () -> nanos - TimeUnit.SECONDS.toNanos(skewSeconds));
    }
}
