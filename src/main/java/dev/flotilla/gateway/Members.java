package dev.flotilla.gateway;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.gateway.Authority.User;
import dev.flotilla.gateway.Refusal.Reason;
import dev.flotilla.gateway.grant.Grants;
import dev.flotilla.kube.client.Upstream;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** The ways to the members. A member has connections only once someone has asked for it. */
final class Members {
    private static final Duration GRANT_PATIENCE = Duration.ofSeconds(5);
    private static final Duration GRANT_POLL = Duration.ofMillis(100);
    private static final Duration GRANT_RECHECK = Duration.ofMinutes(1);
    private static final int MOST_GRANTS_KNOWN = 10_000;

    private record Connected(MemberRoute route, Upstream server) {}

    private record Guest(String cluster, String user, List<String> groups) {}

    private final Vertx vertx;
    private final Clusters clusters;
    private final Templates templates;
    private final Grants grants;
    private final Map<String, Connected> connected = new ConcurrentHashMap<>();
    private final Cache<Guest, Future<Void>> granted = Caffeine.newBuilder()
            .maximumSize(MOST_GRANTS_KNOWN)
            .expireAfterWrite(GRANT_RECHECK)
            .build();

    Members(Vertx vertx, Clusters clusters, Templates templates, Grants grants) {
        this.vertx = vertx;
        this.clusters = clusters;
        this.templates = templates;
        this.grants = grants;
        clusters.onChange(change -> {
            if (change.after() == null) {
                Optional.ofNullable(connected.remove(change.latest().name()))
                        .ifPresent(gone -> gone.server().close());
            }
        });
    }

    /** For a user who has the right. */
    Future<Passage> passage(User user, Target target, MultiMap given) {
        Cluster cluster = clusters.named(target.cluster())
                .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "the hub has no cluster named " + target.cluster()));
        MemberRoute route = MemberRoute.of(cluster, key -> templates.find(ObjectId.of(Kinds.SECRET.gvk(), key)));
        Upstream server = serverOf(cluster.name(), route);
        // The member would refuse the whole request for a group that the impersonator account may not act as.
        var guest = new Guest(
                cluster.name(), user.name(), grants.holders(cluster.name()).among(user.groups()));
        BiFunction<String, MultiMap, Passage> passage = (uri, headers) -> new Passage(
                server,
                uri,
                Headers.impersonating(
                        Headers.passed(headers, "Bearer " + route.access().token()), guest.user(), guest.groups()),
                route.unreachable());

        Passage trial = passage.apply("/version", MultiMap.caseInsensitiveMultiMap());
        Future<Void> grant = granted.get(
                guest, ignored -> awaitGrant(guest, trial, Instant.now().plus(GRANT_PATIENCE)));
        return grant.andThen(outcome -> {
                    if (outcome.failed()) {
                        granted.asMap().remove(guest, grant);
                    }
                })
                .map(ignored -> passage.apply(target.uri(), given));
    }

    /** A new right takes a moment to reach the member. If it never does, the caller gets the member's own refusal. */
    private Future<Void> awaitGrant(Guest guest, Passage trial, Instant deadline) {
        return vertx.executeBlocking(
                        () -> {
                            grants.noteVisit(guest.cluster(), guest.user(), guest.groups());
                            return null;
                        },
                        false)
                .compose(ignored -> Relay.statusOf(trial, GRANT_PATIENCE))
                .compose(status -> status != Reason.FORBIDDEN.code
                                || Instant.now().isAfter(deadline)
                        ? Future.succeededFuture()
                        : vertx.timer(GRANT_POLL.toMillis()).compose(due -> awaitGrant(guest, trial, deadline)));
    }

    private Upstream serverOf(String cluster, MemberRoute route) {
        Connected known = connected.get(cluster);
        if (known != null && known.route().leadsWhere(route)) {
            return known.server();
        }
        Upstream server;
        try {
            server = Upstream.of(vertx, route.access().toConfig(), route.proxyHeaders(), null, Slots.FOR_EACH_SERVER);
        } catch (IllegalArgumentException unusable) {
            throw new Refusal(Reason.UNAVAILABLE, route.unreachable() + ": " + unusable.getMessage());
        }
        connected.put(cluster, new Connected(route, server));
        if (known != null) {
            known.server().close();
        }
        return server;
    }
}
