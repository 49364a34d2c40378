package dev.flotilla.kube.election;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Looks for other controllers on the hub that would fight with Flotilla. */
public final class HubChecks {
    /** A Lease that exists from the first write of a migration to its last. Clusters may be missing meanwhile. */
    public static final Key MIGRATION = new Key(Names.SYSTEM_NAMESPACE, "flotilla-migration");

    private static final Set<String> KARMADA_LEASES =
            Set.of("karmada-controller-manager", "karmada-scheduler", "karmada-descheduler");
    private static final ResourceType SERVICE_ACCOUNT =
            ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");

    private HubChecks() {}

    /** Why Flotilla must not act on the hub at this moment; empty if it may. */
    public static String refusal(ApiServer hub, Instant now) {
        List<String> leases = karmadaLeases(hub, now);
        if (!leases.isEmpty()) {
            return "Karmada still controls this hub: the leases " + String.join(", ", leases)
                    + " are held. Stop its controllers first.";
        }
        return migrating(hub) ? "A migration of this hub is unfinished. Run flotilla migrate --apply again." : "";
    }

    public static boolean migrating(ApiServer hub) {
        return hub.get(Kinds.LEASE, MIGRATION).isPresent();
    }

    public static boolean flotillaLeads(ApiServer hub, Instant now) {
        return hub.get(Kinds.LEASE, LeaderElection.LEASE)
                .filter(lease -> isHeld(lease.path("spec"), now))
                .isPresent();
    }

    /** The leases that Karmada's controllers hold at this moment. */
    public static List<String> karmadaLeases(ApiServer hub, Instant now) {
        return hub.list(Kinds.LEASE, Names.SYSTEM_NAMESPACE).stream()
                .filter(lease -> KARMADA_LEASES.contains(ObjectId.of(lease).name()) && isHeld(lease.path("spec"), now))
                .map(lease -> ObjectId.of(lease).name())
                .toList();
    }

    /** Judged by the accounts that only a controller manager with all its controllers creates. */
    public static boolean runsWorkloadControllers(ApiServer hub) {
        return Stream.of(new Key("kube-system", "deployment-controller"), new Key("default", "default"))
                .anyMatch(key -> hub.get(SERVICE_ACCOUNT, key).isPresent());
    }

    /**
     * The admission plugins that are on and should be off. Nothing is stored: the hub is only asked what it would do.
     */
    public static List<String> harmfulPlugins(ApiServer hub) {
        var plugins = new ArrayList<String>();
        String pod =
                "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"spec\": {\"serviceAccountName\": \"flotilla-check\", \"containers\": [{\"name\": \"check\", \"image\": \"check\"}]}}";
        if (outcomeOf(hub, Kinds.POD, pod).contains("service account")) {
            plugins.add("ServiceAccount");
        }
        String claim =
                "{\"apiVersion\": \"v1\", \"kind\": \"PersistentVolumeClaim\", \"spec\": {\"accessModes\": [\"ReadWriteOnce\"], \"resources\": {\"requests\": {\"storage\": \"1\"}}}}";
        if (outcomeOf(hub, Kinds.CLAIM, claim).contains("kubernetes.io/pvc-protection")) {
            plugins.add("StorageObjectInUseProtection");
        }
        return plugins;
    }

    private static String outcomeOf(ApiServer hub, ResourceType type, String json) {
        ObjectNode object = Json.parse(json);
        object.putObject("metadata").put("generateName", "flotilla-check-");
        try {
            return hub.send(Request.of(Request.Verb.POST, type, new Key("default", ""), object)
                            .with("dryRun", "All"))
                    .toString();
        } catch (ApiException refusal) {
            return String.valueOf(refusal.getMessage());
        }
    }

    private static boolean isHeld(JsonNode lease, Instant now) {
        String renewed = lease.path("renewTime").asString("");
        return !lease.path("holderIdentity").asString("").isEmpty()
                && !renewed.isEmpty()
                && Instant.parse(renewed)
                        .plusSeconds(lease.path("leaseDurationSeconds").asLong(0))
                        .isAfter(now);
    }
}
