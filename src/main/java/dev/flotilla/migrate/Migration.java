package dev.flotilla.migrate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.validation.Validation;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.election.HubChecks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes a hub independent of Karmada's webhook and aggregated API server. Each step reads from the hub what is left
 * to do, so a run can end after any write and the next one carries on.
 */
public final class Migration {
    private static final String BACKUP = "flotilla.dev/backup";

    private final ApiServer hub;
    private final Hooks hooks;
    private final ClusterMove clusters;

    public Migration(ApiServer hub) {
        this.hub = hub;
        this.hooks = new Hooks(hub);
        this.clusters = new ClusterMove(hub);
    }

    /** Whether an earlier run was accepted and did not finish. */
    public boolean begun() {
        return HubChecks.migrating(hub);
    }

    /** What {@link #apply} would change on a hub where it has not {@link #begun}. */
    public List<String> steps() {
        var steps = new ArrayList<String>();
        hooks.configurations()
                .forEach(configuration -> steps.add("remove Karmada's webhooks in " + ObjectId.of(configuration)));
        hooks.converting()
                .forEach(definition -> steps.add("remove the conversion webhook of "
                        + ObjectId.of(definition).name()));
        clusters.aggregatedApi()
                .ifPresent(api -> steps.add("move the Clusters from the aggregated API server to the CRD"));
        return steps;
    }

    /** Why it must not be applied now. */
    public List<String> obstacles(Instant now) {
        var obstacles = new ArrayList<String>();
        HubChecks.karmadaLeases(hub, now)
                .forEach(
                        lease -> obstacles.add(lease + " holds its lease: stop it, and wait for the lease to run out"));
        hooks.withOldObjects()
                .forEach(
                        definition -> obstacles.add(
                                ObjectId.of(definition).name()
                                        + " lists an old version in status.storedVersions: rewrite its objects while Karmada's webhook runs, and then drop that version"));
        if (clusters.aggregatedApi().isEmpty()) {
            return obstacles;
        }
        if (HubChecks.flotillaLeads(hub, now)) {
            obstacles.add("Flotilla is running: stop it while the Clusters move");
        }
        for (ObjectNode tree : hub.list(Kinds.CLUSTER, "")) {
            Cluster cluster = Json.read(tree, Cluster.class);
            if (cluster.metadata().terminating()) {
                obstacles.add("Cluster " + cluster.name() + " is being deleted: let Karmada finish that");
            }
            Validation.problems(cluster)
                    .forEach(problem ->
                            obstacles.add("the CRD would refuse Cluster " + cluster.name() + ": " + problem));
        }
        return obstacles;
    }

    /**
     * Begins the migration, or carries on with it.
     *
     * @param backups the folder to put the backup in
     * @throws IllegalStateException if there are {@link #obstacles}, before anything is written
     */
    public void apply(Path backups, Instant now, Consumer<String> progress) throws IOException, InterruptedException {
        List<String> obstacles = obstacles(now);
        if (!obstacles.isEmpty()) {
            throw new IllegalStateException("cannot migrate: " + String.join("; ", obstacles));
        }
        ObjectNode marker = hub.get(Kinds.LEASE, HubChecks.MIGRATION).orElse(null);
        if (marker == null) {
            Path backup = Backup.write(backups, contents()).toAbsolutePath().normalize();
            marker = hub.create(
                    Kinds.LEASE,
                    Json.object()
                            .set(
                                    "metadata",
                                    Json.tree(Meta.named(HubChecks.MIGRATION)
                                            .withAnnotation(BACKUP, backup.toString()))));
        }
        progress.accept("the backup is in "
                + marker.at("/metadata/annotations").path(BACKUP).asString(""));
        // First, since the webhooks would also be asked about the writes below.
        hooks.remove(progress);
        clusters.run(progress);
        hub.delete(Kinds.LEASE, HubChecks.MIGRATION, "");
    }

    private Map<String, List<ObjectNode>> contents() {
        var objects = new ArrayList<ObjectNode>();
        Discovery.read(hub).preferred().values().stream()
                .filter(served -> served.watchable()
                        && isKarmadas(served.type().gvk().group())
                        && !served.type().equals(Kinds.CLUSTER))
                .forEach(served -> objects.addAll(hub.list(served.type(), "")));
        List<ObjectNode> members = hub.list(Kinds.CLUSTER, "");
        objects.addAll(members);
        members.stream()
                .map(cluster -> Json.read(cluster, Cluster.class).spec())
                .flatMap(spec -> Stream.of(spec.secretRef(), spec.impersonatorSecretRef()))
                .filter(Objects::nonNull)
                .distinct()
                .forEach(secret -> hub.get(Kinds.SECRET, secret.key()).ifPresent(objects::add));
        return Map.of(
                "objects.json", objects,
                "crds.json",
                        hub.list(Kinds.CRD, "").stream()
                                .filter(definition ->
                                        isKarmadas(definition.at("/spec/group").asString("")))
                                .map(Backup::creatable)
                                .toList(),
                "webhooks.json",
                        hooks.configurations().stream().map(Backup::creatable).toList(),
                "apiservice.json",
                        clusters.aggregatedApi().map(Backup::creatable).stream().toList());
    }

    private static boolean isKarmadas(String group) {
        return group.endsWith(".karmada.io");
    }
}
