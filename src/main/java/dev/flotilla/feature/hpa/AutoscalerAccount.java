package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What `explain` says of the FederatedHPAs that scale a template. */
public final class AutoscalerAccount {
    private AutoscalerAccount() {}

    /** For each autoscaler among the objects that names the template: its range, and then its conditions. */
    public static List<String> of(ObjectId template, List<Unstructured> objects) {
        return objects.stream()
                .filter(object -> object.gvk().equals(Kinds.FEDERATED_HPA.gvk()))
                .flatMap(AutoscalerAccount::readable)
                .filter(autoscaler -> autoscaler.spec().scaleTargetRef() != null
                        && autoscaler
                                .spec()
                                .scaleTargetRef()
                                .in(autoscaler.key().namespace())
                                .identity()
                                .equals(template.identity()))
                .flatMap(AutoscalerAccount::lines)
                .toList();
    }

    private static Stream<String> lines(FederatedHpa autoscaler) {
        String range = "FederatedHPA %s keeps it between %d and %d replicas"
                .formatted(
                        autoscaler.key(),
                        Objects.requireNonNullElse(autoscaler.spec().minReplicas(), 1),
                        autoscaler.spec().maxReplicas());
        Stream<String> conditions = Stream.ofNullable(autoscaler.status())
                .flatMap(status -> status.conditions().stream())
                .map(state -> state.type() + "=" + state.status() + ": " + state.message());
        return Stream.concat(Stream.of(range), conditions);
    }

    /** One in a file has passed no schema, and must not keep its target from being explained. */
    private static Stream<FederatedHpa> readable(Unstructured object) {
        try {
            return Stream.of(Json.read(object.tree(), FederatedHpa.class))
                    .filter(autoscaler -> autoscaler.spec() != null);
        } catch (RuntimeException malformed) {
            return Stream.empty();
        }
    }
}
