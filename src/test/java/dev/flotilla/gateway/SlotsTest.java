package dev.flotilla.gateway;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotsTest {
    private final Slots slots = new Slots();

    @Test
    void oneUserCannotTakeEverything() {
        List<Slots.Lease> held = IntStream.range(0, Slots.FOR_EACH_USER)
                .mapToObj(each -> enter("ann", "east"))
                .toList();
        assertThatThrownBy(() -> enter("ann", "west")).hasMessageContaining("\"ann\" has 250 requests");
        enter("bob", "east");
        held.get(0).release();
        enter("ann", "west");
    }

    @Test
    void norCanOneMember() {
        IntStream.range(0, Slots.FOR_EACH_SERVER).forEach(each -> enter("user" + each, "east"));
        assertThatThrownBy(() -> enter("ann", "east")).hasMessageContaining("cluster east has 1000 requests");
        IntStream.range(1, Slots.FOR_EACH_SERVER).forEach(each -> enter("user" + each, "west"));
        assertThatThrownBy(() -> enter("ann", "north")).hasMessageContaining("gateway has 2000 requests");
    }

    private Slots.Lease enter(String user, String cluster) {
        Slots.Lease lease = slots.lease();
        lease.enter();
        lease.enter(user, new Target(cluster, "/"));
        return lease;
    }
}
