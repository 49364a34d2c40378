package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Subscription;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** Carries the control plane's calls. It fails them, lets other things happen during them, and has them judged. */
final class Network {
    /** Ends a process on the spot. Nothing in the product may catch it. */
    static final class Crash extends Error {
        private static final long serialVersionUID = 1;

        Crash() {
            super("crash", null, false, false);
        }
    }

    /**
     * One running reconcile.
     *
     * @param reads the hub's versions at its reads
     * @param membersAtStart the members' versions when it began
     * @param foundDown when its process had last found each member down, as it began
     */
    record Reconcile(List<Long> reads, Map<String, Long> membersAtStart, Map<String, Instant> foundDown) {}

    private record Delayed(ObjectStore member, Request request) {}

    private final World world;
    private final DeletionOracle oracle;
    private final Runnable meanwhile;
    private final Deque<Reconcile> running = new ArrayDeque<>();

    private final Map<ObjectId, Reconcile> answers = new HashMap<>();
    final List<Delayed> delayed = new ArrayList<>();

    /** The share of calls that fail, in percent. */
    int failures;

    /** Whether every deletion in a member is held up on its way. */
    boolean holdsDeletions;

    /** The process dies at this many more writes; never if zero. */
    int writesUntilCrash;

    /** Counts refused and empty writes too. Leases and the dates of agents' metrics are left out, and Warning Events, which a new process repeats. */
    long writes;

    Request lastWrite;

    long reconciles;

    Network(World world, DeletionOracle oracle, Runnable meanwhile) {
        this.world = world;
        this.oracle = oracle;
        this.meanwhile = meanwhile;
    }

    void run(Replica replica, Runnable task) {
        reconciles++;
        var versions = new HashMap<String, Long>();
        world.members.forEach((name, member) -> versions.put(name, member.version()));
        running.push(new Reconcile(new ArrayList<>(), versions, Map.copyOf(replica.foundDown)));
        try {
            task.run();
        } finally {
            running.pop();
        }
    }

    /** How many reconciles are under way. */
    int depth() {
        return running.size();
    }

    /** The deletions that seemed lost reach their members after all, whoever leads by now. */
    void landDelayed() {
        for (Delayed late : delayed) {
            world.note(() -> "lands late in " + late.member().name() + ": " + late.request());
            ObjectNode before =
                    late.member().find(late.request().type(), late.request().key());
            try {
                late.member().handle(late.request());
                oracle.judgeLate(late.member(), before);
            } catch (ApiException refusal) {
                world.note(() -> "    refused: " + refusal.getMessage());
            }
        }
        delayed.clear();
    }

    ApiServer connect(Replica replica, ObjectStore store) {
        var server = new MemoryServer(store, () -> !world.down.contains(store.name()));
        replica.connections.add(server);
        return new Link(replica, store, server);
    }

    private final class Link implements ApiServer {
        private final Replica replica;
        private final ObjectStore store;
        private final MemoryServer server;
        private final ApiServer guarded;

        Link(Replica replica, ObjectStore store, MemoryServer server) {
            this.replica = replica;
            this.store = store;
            this.server = server;
            this.guarded = new GuardedApiServer(
                    server,
                    store.name(),
                    () -> Optional.of(Duration.ofSeconds(10)).filter(margin -> replica.holdsLease),
                    world,
                    Replica.NO_METERS);
        }

        @Override
        public ObjectNode send(Request request) {
            boolean isEvent = request.type().equals(Kinds.EVENT);
            if (replica.isAgent && store.equals(world.hub)) {
                requireOwn(request);
            }
            if (request.verb().writes()
                    && !request.type().equals(Kinds.LEASE)
                    && !isHeartbeat(request)
                    && !(request.verb() == Request.Verb.PUT && request.query().containsKey("dryRun"))
                    && !(isEvent && request.body().path("type").asString().equals("Warning"))) {
                writes++;
                lastWrite = request;
            }
            if (isEvent) {
                return request.body();
            }

            meanwhile.run();
            try {
                ObjectNode reply = attempt(request);
                meanwhile.run();
                return reply;
            } catch (ApiException | NotReadyException failure) {
                world.note(() -> "    failed: " + failure.getMessage());
                meanwhile.run();
                throw failure;
            }
        }

        private static boolean isHeartbeat(Request request) {
            return request.type().equals(Kinds.MEMBER_QUERY)
                    && request.body().path("status").size() == 1
                    && request.body().path("status").has("time");
        }

        private void requireOwn(Request request) {
            Key key = request.key();
            boolean inNamespace = Set.of(Kinds.WORK, Kinds.EVENT).contains(request.type())
                    || (request.type().equals(Kinds.MEMBER_QUERY)
                            && request.subresource().equals("status"));
            boolean own = inNamespace
                    ? key.namespace().equals(Names.executionNamespace(World.PULLED))
                    : Set.of(Kinds.CLUSTER, Kinds.LEASE).contains(request.type())
                            && (key.name().isEmpty() || key.name().equals(World.PULLED));
            if (!own) {
                throw new AssertionError("an agent went beyond its rights: " + request);
            }
        }

        private ObjectNode attempt(Request request) {
            world.note(() -> "  " + replica.name + " -> " + store.name() + "@" + store.version() + " " + request
                    + (request.body() == null
                            ? ""
                            : " " + new String(Json.canonical(request.body()), StandardCharsets.UTF_8)));
            boolean write = request.verb().writes();
            boolean crash = write && writesUntilCrash > 0 && --writesUntilCrash == 0;
            // Deletions are few, so more of them go astray.
            boolean deletion = request.verb() == Request.Verb.DELETE && !store.equals(world.hub);
            boolean held = deletion && holdsDeletions;
            boolean fail = held || world.dice.percent(deletion ? 3 * failures : failures);
            boolean lands = !held && (!(crash || fail) || world.dice.percent(50));
            try {
                if (lands) {
                    ObjectNode reply = deliver(request);
                    if (!crash && !fail) {
                        return reply;
                    }
                }
            } catch (ApiException | NotReadyException refusal) {
                if (!crash) {
                    throw refusal;
                }
            }
            if (!lands && deletion && replica.holdsLease && request.type().namespaced()) {
                delayed.add(new Delayed(store, request));
            }
            world.note(() -> lands ? "    the reply is lost" : "    the request is lost");
            if (crash) {
                throw new Crash();
            }
            boolean mayConflict = Set.of(Request.Verb.PUT, Request.Verb.PATCH, Request.Verb.APPLY)
                    .contains(request.verb());
            throw injected(lands ? List.of(0, 500) : List.of(0, 429, 500, mayConflict ? 409 : 503));
        }

        private ObjectNode deliver(Request request) {
            if (store.equals(world.hub)) {
                if (request.verb() == Request.Verb.GET) {
                    running.element().reads().add(store.version());
                }
                ObjectNode before = store.find(request.type(), request.key());
                ObjectNode reply = guarded.send(request);
                if (before != null && request.type().equals(Kinds.BINDING)) {
                    oracle.judgeEvictions(before, reply, running.element());
                }
                if (before != null
                        && request.type().equals(Kinds.WORK)
                        && !Trees.annotation(reply, Annotations.CLEARANCE)
                                .equals(Trees.annotation(before, Annotations.CLEARANCE))) {
                    answers.put(ObjectId.of(Intent.manifestOf(reply)), running.element());
                }
                return reply;
            }
            ObjectNode before = store.find(request.type(), request.key());
            ObjectNode reply = guarded.send(request);
            if (before != null && !before.equals(store.find(request.type(), request.key()))) {
                // An agent cannot read the hub, and goes by what was read for the last answer to it.
                Reconcile answer = replica.isAgent && request.verb() == Request.Verb.DELETE
                        ? answers.get(ObjectId.of(before))
                        : null;
                oracle.judge(store, request, before, answer != null ? answer : running.element());
            }
            return reply;
        }

        @Override
        public String fetch(String path, String accept) {
            meanwhile.run();
            if (world.dice.percent(failures)) {
                throw injected(List.of(0, 429, 500));
            }
            if (path.equals("/readyz") && world.down.contains(store.name())) {
                replica.foundDown.put(store.name(), world.instant());
            }
            return server.fetch(path, accept);
        }

        private ApiException injected(List<Integer> codes) {
            int code = world.dice.pick(codes);
            return new ApiException(code, "Injected", "injected failure " + code);
        }

        @Override
        public Subscription follow(ResourceType type, Map<String, String> selectors, Feed feed) {
            return server.follow(type, selectors, feed);
        }

        @Override
        public void reconnect() {
            server.reconnect();
        }

        @Override
        public void close() {
            replica.connections.remove(server);
            server.close();
        }
    }
}
