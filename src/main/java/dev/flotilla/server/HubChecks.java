package dev.flotilla.server;

import dev.flotilla.api.Key;
import dev.flotilla.api.Kinds;
import dev.flotilla.api.Names;
import dev.flotilla.api.ObjectId;
import dev.flotilla.api.ResourceType;
import dev.flotilla.kube.ApiServer;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Looks for other controllers on the hub that would fight with Flotilla. */
public final class HubChecks {
    private static final Set<String> KARMADA_LEASES =
            Set.of("karmada-controller-manager", "karmada-scheduler", "karmada-descheduler");
    private static final ResourceType SERVICE_ACCOUNT =
            ResourceType.namespaced("v1", "ServiceAccount", "serviceaccounts");

    private HubChecks() {}

    /** The leases that Karmada's controllers hold at this moment. */
    public static List<String> karmadaLeases(ApiServer hub, Instant now) {
        return hub.list(Kinds.LEASE, Names.SYSTEM_NAMESPACE).stream()
                .filter(lease -> KARMADA_LEASES.contains(ObjectId.of(lease).name()) && isHeld(lease.path("spec"), now))
                .map(lease -> ObjectId.of(lease).name())
                .toList();
    }

    /** Judged by the accounts that only a controller manager with all its controllers creates. */
    static boolean runsWorkloadControllers(ApiServer hub) {
        return Stream.of(new Key("kube-system", "deployment-controller"), new Key("default", "default"))
                .anyMatch(key -> hub.get(SERVICE_ACCOUNT, key).isPresent());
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
