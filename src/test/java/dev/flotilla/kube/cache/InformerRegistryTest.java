package dev.flotilla.kube.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.Subscription;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InformerRegistryTest {
    /** Beans are made in no particular order, and an agent may list no more than its own. */
    @Test
    void anInformerIsNarrowedWhetherItIsMadeBeforeOrAfter() {
        var followed = new HashMap<ResourceType, Map<String, String>>();
        var hub = new MemoryServer(new ObjectStore("hub", InstantSource.system())) {
            @Override
            public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
                followed.put(type, selectors);
                return super.follow(type, selectors, feed);
            }
        };
        Map<String, String> own = Map.of(ApiServer.NAMESPACE, "karmada-es-east");
        var registry = new InformerRegistry();

        registry.essential(hub, Kinds.WORK, Work.class);
        registry.narrow(Kinds.WORK, own);
        registry.narrow(Kinds.MEMBER_QUERY, own);
        registry.essential(hub, Kinds.MEMBER_QUERY, MemberQuery.class);
        registry.start();

        assertThat(followed).containsOnly(Map.entry(Kinds.WORK, own), Map.entry(Kinds.MEMBER_QUERY, own));
    }
}
