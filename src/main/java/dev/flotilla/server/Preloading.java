package dev.flotilla.server;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.runtime.Threads;
import io.fabric8.kubernetes.api.model.Config;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.List;

/** Loads what the first lists will need on a second core, while the main thread is busy with Spring's environment. */
final class Preloading {
    private Preloading() {}

    /** Nothing here may log, since logging is not set up yet. */
    static void start() {
        Threads.named("preload").newThread(Preloading::load).start();
    }

    private static void load() {
        Serialization.unmarshal("kind: Config", Config.class);
        for (Class<?> shape : List.of(Cluster.class, Policy.class, OverridePolicy.class, Binding.class, Work.class)) {
            Json.MAPPER.readerFor(shape);
            Json.MAPPER.writerFor(shape);
        }
    }
}
