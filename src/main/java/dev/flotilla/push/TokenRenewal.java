package dev.flotilla.push;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.MemberConnection;
import dev.flotilla.member.MemberConnections;
import dev.flotilla.member.MemberToken;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Replaces the tokens that joining has stored on the hub, long before they end. */
public final class TokenRenewal implements Controller {

    /** Bounds the renewals for a member whose clock is far behind. */
    private static final Duration SHORTEST_USE = Duration.ofSeconds(30);

    private final Clusters clusters;
    private final Templates templates;
    private final MemberConnections connections;
    private final InstantSource clock;
    private final Index<Cluster, Key, Key> bySecret;
    private final WorkQueue<Key> queue;
    private final Map<Key, Instant> renewed = new ConcurrentHashMap<>();

    public TokenRenewal(
            Clusters clusters,
            Templates templates,
            MemberConnections connections,
            InstantSource clock,
            Dispatcher dispatcher) {
        this.clusters = clusters;
        this.templates = templates;
        this.connections = connections;
        this.clock = clock;
        bySecret = clusters.index(TokenRenewal::secretsOf);
        // With a worker of its own, since it waits for members.
        queue = dispatcher.ownQueue("token", Names.HUB, 1, this::reconcile);
    }

    @Override
    public void watch() {
        clusters.onChange(change -> {
            if (change.affects(TokenRenewal::secretsOf)) {
                queue.add(change.latest().key(), Lane.BACKLOG);
            }
        });
        templates.onChange(
                Kinds.SECRET,
                change -> bySecret.get(change.latest().key()).forEach(cluster -> queue.add(cluster, Lane.BACKLOG)));
        connections.onConnected(cluster -> queue.add(Key.clusterScoped(cluster), Lane.USER));
    }

    private static List<Key> secretsOf(Cluster cluster) {
        return Stream.of(cluster.spec().secretRef(), cluster.spec().impersonatorSecretRef())
                .filter(reference -> reference != null && cluster.pushed())
                .map(reference -> Objects.requireNonNull(reference).key())
                .toList();
    }

    private void reconcile(Key key, Run run) {
        Cluster cluster = clusters.find(key).orElse(null);
        // Otherwise the member's return wakes this.
        MemberConnection member = connections.to(key.name()).orElse(null);
        Instant now = clock.instant();
        renewed.values().removeIf(then -> !now.isBefore(then.plus(SHORTEST_USE)));
        if (cluster == null || member == null) {
            return;
        }
        for (Key secret : secretsOf(cluster)) {
            templates
                    .find(ObjectId.of(Kinds.SECRET.gvk(), secret))
                    .ifPresent(found -> keep(found, member.server(), now, run));
        }
    }

    private void keep(Unstructured secret, ApiServer member, Instant now, Run run) {
        MemberToken token =
                MemberToken.in(secret).filter(MemberToken::renewable).orElse(null);
        if (token == null) {
            return;
        }
        if (now.isBefore(token.renewal())) {
            run.repeatAfter(Duration.between(now, token.renewal()));
        } else if (renewed.containsKey(secret.key())) {
            run.repeatAfter(SHORTEST_USE);
        } else {
            ObjectNode patch = Json.object();
            patch.putObject("data").put("token", token.renew(member));
            templates.store(Kinds.SECRET.gvk()).patch(secret, patch, run);
            renewed.put(secret.key(), now);
        }
    }
}
