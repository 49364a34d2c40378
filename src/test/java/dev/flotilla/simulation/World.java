package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Everything outside the control plane's processes: the servers, the network's state, the time and the dice. */
final class World implements InstantSource {
    static final List<String> CLUSTERS = List.of("east", "north", "west");
    /** The member that has an agent of its own, in the histories that have one. */
    static final String PULLED = "north";

    private static final int PULL_HISTORY_EVERY = 3;
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    final Dice dice;
    final boolean hasAgent;
    final ObjectStore hub = new ObjectStore("hub", this);
    final NavigableMap<String, ObjectStore> members = new TreeMap<>();

    /** The names of the servers that do not answer. */
    final Set<String> down = new TreeSet<>();

    /** The members in which no rollout makes progress. */
    final Set<String> stalled = new TreeSet<>();

    final RollbackOracle rollbacks = new RollbackOracle(this);

    /** The members that schedule no pod, whatever room they have. */
    final Set<String> jammed = new TreeSet<>();

    /** Whether the hub has been taken back in time, so that members may be ahead of it. */
    boolean restored;

    /** The members in which their own users have changed or deleted something. */
    final Set<String> meddledWith = new HashSet<>();

    /** The UIDs of the objects that members made themselves. */
    final Set<String> membersOwn = new HashSet<>();

    private final List<String> trace;
    private Instant now = START;

    /** @param trace receives a line for everything that happens; null for speed */
    World(long seed, List<String> trace) {
        this(seed, trace, seed % PULL_HISTORY_EVERY == 0);
    }

    World(long seed, List<String> trace, boolean hasAgent) {
        this.hasAgent = hasAgent;
        this.dice = new Dice(seed);
        this.trace = trace;
        CLUSTERS.forEach(name -> members.put(name, new ObjectStore(name, this)));
        members.values().forEach(member -> {
            List.of("default", "kube-system").forEach(name -> addNamespace(member, name));
            Manifests.addNode(member);
        });
        List.of("default", "kube-system", Names.CLUSTER_NAMESPACE).forEach(name -> addNamespace(hub, name));
        new MemoryServer(hub).create(Kinds.SECRET, Manifests.credentials());
    }

    @Override
    public Instant instant() {
        return now;
    }

    void advanceTo(Instant later) {
        now = later.isAfter(now) ? later : now;
    }

    void note(Supplier<String> line) {
        if (trace != null) {
            trace.add(Duration.between(START, now).toMillis() + "ms " + line.get());
        }
    }

    private static void addNamespace(ObjectStore store, String name) {
        new MemoryServer(store).create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped(name)));
    }
}
