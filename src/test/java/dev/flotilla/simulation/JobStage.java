package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A fleet with one Job, what users do to it, and the members' Job controllers, which count all that they run. */
final class JobStage implements AutoCloseable {
    static final Key TASK = new Key("default", "task");

    final World world;
    final MemoryServer hub;
    final DeletionOracle oracle;
    final Simulation simulation;

    /** The pods that have succeeded anywhere, whether or not the hub has heard of them. */
    int executed;

    private final UnexpectedErrors log = new UnexpectedErrors();

    JobStage(World world, int replicas) {
        this.world = world;
        hub = new MemoryServer(world.hub);
        oracle = new DeletionOracle(world);
        simulation = new Simulation(world, oracle, replicas, true);
        World.CLUSTERS.forEach(this::join);
        simulation.settle(Duration.ofSeconds(1));
    }

    static String placement(String type, List<String> clusters) {
        return "{clusterAffinity: {clusterNames: " + clusters + "}, replicaScheduling: {replicaSchedulingType: " + type
                + (type.equals("Divided") ? ", replicaDivisionPreference: Weighted}}" : "}}");
    }

    void create(String placement, String spec) {
        hub.create(Kinds.POLICY, Samples.policy(TASK.namespace(), Kinds.JOB, TASK.name(), placement));
        hub.create(Kinds.JOB, Manifests.named(TASK).set("spec", Samples.yaml("{%s}", spec)));
    }

    void place(String placement) {
        world.note(() -> "USER places it by " + placement);
        ObjectNode policy = world.hub.find(Kinds.POLICY, TASK).deepCopy();
        policy.withObjectProperty("spec").set("placement", Samples.yaml(placement));
        hub.replace(Kinds.POLICY, policy);
    }

    void setParallelism(int pods) {
        world.note(() -> "USER sets the parallelism to " + pods);
        hub.patch(Kinds.JOB, TASK, Samples.yaml("spec: {parallelism: %d}", pods));
    }

    void join(String cluster) {
        world.note(() -> "USER joins " + cluster);
        hub.create(Kinds.CLUSTER, Manifests.cluster(cluster, "gold"));
    }

    void drain(String cluster, boolean drained) {
        world.note(() -> "USER " + (drained ? "drains " : "opens ") + cluster);
        String taints = drained ? "[{key: drain, effect: NoExecute}]" : "[]";
        hub.patch(Kinds.CLUSTER, Key.clusterScoped(cluster), Samples.yaml("spec: {taints: %s}", taints));
    }

    void delete(ResourceType type, Key key) {
        world.note(() -> "USER deletes " + type.plural() + " " + key);
        hub.delete(type, key, "");
    }

    List<Key> works() {
        return world.hub.all(Kinds.WORK).stream()
                .filter(work -> Intent.manifestOf(work).path("kind").asString().equals("Job"))
                .map(Trees::key)
                .toList();
    }

    /** Lets so many of a member's active pods succeed, and starts or ends pods to fit its Job. */
    void work(String member, int pods) {
        ObjectStore store = world.members.get(member);
        ObjectNode job = store.find(Kinds.JOB, TASK);
        if (job == null || isComplete(job)) {
            return;
        }
        ObjectNode changed = job.deepCopy();
        ObjectNode status = changed.withObjectProperty("status");
        int ended = Math.min(pods, status.path("active").asInt(0));
        int succeeded = status.path("succeeded").asInt(0) + ended;
        int left = job.at("/spec/completions").asInt() - succeeded;
        String now = world.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        executed += ended;
        status.put("succeeded", succeeded)
                .put("active", Math.min(left, job.at("/spec/parallelism").asInt()));
        status.putIfAbsent("startTime", Json.MAPPER.stringNode(now));
        if (left == 0) {
            status.put("completionTime", now)
                    .putArray("conditions")
                    .addObject()
                    .put("type", "Complete")
                    .put("status", "True");
        }
        world.note(() -> member + " runs its Job: " + status);
        new MemoryServer(store).replaceStatus(Kinds.JOB, changed);
    }

    /** Settles, with the members starting and ending pods as they are told, none of which succeeds. */
    void settle() {
        long before;
        do {
            before = versions();
            simulation.settle();
            World.CLUSTERS.forEach(member -> work(member, 0));
        } while (versions() != before);
    }

    /** Lets pods succeed until none is left to. */
    void runToTheEnd() {
        int before;
        do {
            before = executed;
            settle();
            World.CLUSTERS.forEach(member -> work(member, Integer.MAX_VALUE));
        } while (executed != before);
    }

    ObjectNode template() {
        return world.hub.find(Kinds.JOB, TASK);
    }

    static boolean isComplete(ObjectNode job) {
        return Trees.holds(job, "Complete");
    }

    /** As "east=2/6": each copy's parallelism and completions. */
    String copies() {
        return world.members.values().stream()
                .flatMap(member -> Stream.ofNullable(member.find(Kinds.JOB, TASK))
                        .map(job ->
                                member.name() + "=" + job.at("/spec/parallelism") + "/" + job.at("/spec/completions")))
                .collect(Collectors.joining(" "));
    }

    /** How many Job objects the members have ever been given. */
    long starts() {
        return changes().filter(change -> change.before() == null).count();
    }

    /** A real member would have refused that. */
    void requireUnchangedCompletions() {
        if (changes()
                .anyMatch(change -> change.before() != null
                        && change.after() != null
                        && !change.before()
                                .at("/spec/completions")
                                .equals(change.after().at("/spec/completions")))) {
            throw new AssertionError("a live copy's completions were changed");
        }
    }

    @Override
    public void close() {
        simulation.close();
        log.close();
        log.requireNone();
    }

    private Stream<ObjectStore.Revision> changes() {
        return world.members.values().stream().flatMap(member -> member.log(Kinds.JOB).stream());
    }

    private long versions() {
        return world.members.values().stream().mapToLong(ObjectStore::version).sum();
    }
}
