package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.RawJson;
import io.fabric8.generator.annotation.Required;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The objects that one member cluster must hold, and what it reports of them. */
@RecordBuilder
public record Work(
        Meta metadata,

        @JsonPropertyDescription("What the cluster must hold.") @Required
        Spec spec,

        @JsonPropertyDescription("What the cluster reports.")
        Status status)
        implements ApiObject.WithStatus, WorkBuilder.With {
    public static final String APPLIED = "Applied";
    public static final String DISPATCHING = "Dispatching";

    /** How the message of a refusal starts, if the member has an object of its own by that name. */
    public static final String NAME_TAKEN =
            "the cluster already has an object of that name that this hub does not manage";

    /** How the Applied condition begins to say what a recovery holds back. */
    public static final String RECOVERY_WOULD = "delivery is held until a recovery is accepted, which would ";

    private static final Pattern COUNT = Pattern.compile("[0-9]{1,9}");

    public Work {
        status = Objects.requireNonNullElse(status, Status.EMPTY);
    }

    public record Spec(
            @JsonPropertyDescription("The objects to deliver.")
            Workload workload,

            @JsonPropertyDescription("Pauses writes to the cluster. Status is still collected.")
            @JsonInclude(JsonInclude.Include.ALWAYS)
            boolean suspendDispatching,

            @JsonPropertyDescription("Leaves the objects in the cluster when this Work is deleted.")
            @JsonInclude(JsonInclude.Include.ALWAYS)
            boolean preserveResourcesOnDeletion) {
        public Spec {
            workload = Objects.requireNonNullElse(workload, new Workload(List.of()));
        }
    }

    public record Workload(
            @JsonPropertyDescription("Whole objects, with this cluster's replicas and overrides applied.")
            List<Manifest> manifests) {}

    public record Status(
            @JsonPropertyDescription(
                    "Applied says whether the objects were written; Dispatching, whether writes are paused.")
            List<Condition> conditions,

            @JsonPropertyDescription("One entry for each delivered object.")
            List<ManifestStatus> manifestStatuses) {
        public static final Status EMPTY = new Status(List.of(), List.of());
    }

    /** Beyond Karmada's fields: a hash of the member's object as last written, when it turned unhealthy, and its drift. */
    @RecordBuilder
    public record ManifestStatus(
            @JsonPropertyDescription("The object.") @Required
            Identifier identifier,

            @JsonPropertyDescription("The status reflected from it.") @Nullable
            RawJson status,

            @JsonPropertyDescription("The interpreter's verdict on it.") @Nullable
            Health health,

            @JsonPropertyDescription(
                    "A hash of the object as last written, by which drift is recognised after a restart.")
            String fingerprint,

            @JsonPropertyDescription("When it turned unhealthy. Application failover counts from here.") @Nullable
            Instant unhealthySince,

            @JsonPropertyDescription("The first fields in which it differs from its manifest, while they are left so.")
            List<Drift> drift,

            @JsonPropertyDescription("Why pods of it do not run.")
            List<Trouble> troubles)
            implements WorkManifestStatusBuilder.With {}

    public record Identifier(
            @JsonPropertyDescription("The object's index in spec.workload.manifests.")
            @Required
            @JsonInclude(JsonInclude.Include.ALWAYS)
            int ordinal,

            @JsonPropertyDescription("Its API group.") String group,

            @JsonPropertyDescription("Its API version.") @Required
            String version,

            @JsonPropertyDescription("Its kind.") @Required String kind,

            @JsonPropertyDescription("Its resource name.") @Required @JsonInclude(JsonInclude.Include.ALWAYS)
            String resource,

            @JsonPropertyDescription("Its namespace, if it has one.")
            String namespace,

            @JsonPropertyDescription("Its name.") @Required String name) {}

    public String cluster() {
        return Names.clusterOf(metadata.namespace());
    }

    public Work withFlags(boolean suspended, boolean preserved) {
        return withSpec(new Spec(spec.workload(), suspended, preserved));
    }

    public List<Manifest> manifests() {
        return spec.workload().manifests();
    }

    public String permanentId() {
        String labelled = metadata.label(Labels.WORK_ID);
        return labelled.isEmpty() ? Names.derivedId("work", metadata.uid()) : labelled;
    }

    /** The binding that it was rendered from, if any. */
    public Optional<Key> binding() {
        String namespaced = metadata.annotation(Annotations.BINDING_NAME);
        if (!namespaced.isEmpty()) {
            return Optional.of(new Key(metadata.annotation(Annotations.BINDING_NAMESPACE), namespaced));
        }
        return Optional.of(metadata.annotation(Annotations.CLUSTER_BINDING_NAME))
                .filter(name -> !name.isEmpty())
                .map(Key::clusterScoped);
    }

    /** Whether one of its manifests is the object with that {@link ObjectId#identity()}. */
    public boolean holds(String identity) {
        return manifests().stream()
                .anyMatch(manifest -> manifest.id().identity().equals(identity));
    }

    /** The UID of the template or Namespace that it was rendered from; empty for a Work written by hand. */
    public String templateUid() {
        String annotated = manifests().isEmpty()
                ? ""
                : manifests()
                        .get(0)
                        .tree()
                        .at("/metadata/annotations")
                        .path(Annotations.TEMPLATE_UID)
                        .asString("");
        return annotated.isEmpty()
                ? metadata.ownerReferences().stream()
                        .map(Meta.Owner::uid)
                        .findFirst()
                        .orElse(metadata.annotation(Annotations.OF_NAMESPACE))
                : annotated;
    }

    /** The replicas that it was rendered for; negative if it does not say. */
    public int share() {
        String share = metadata.annotation(Annotations.SHARE);
        return COUNT.matcher(share).matches() ? Integer.parseInt(share) : -1;
    }

    /** A hash of the template and the override rules that it was rendered from; empty if it does not say. */
    public String source() {
        return metadata.annotation(Annotations.SOURCE);
    }

    /** The revision of a staged rollout that it was rendered from; zero if there is none. */
    public int revision() {
        String number = metadata.annotation(Annotations.REVISION);
        return COUNT.matcher(number).matches() ? Integer.parseInt(number) : 0;
    }

    /** Whether it stands, and was rendered for the replicas that the binding now gives its cluster. */
    public boolean carriesShareOf(Binding binding) {
        return !metadata.terminating()
                && share()
                        == binding.spec()
                                .target(cluster())
                                .map(TargetCluster::replicas)
                                .orElse(0);
    }

    /** Empty unless a copy is reported as unhealthy. */
    public Optional<Instant> unhealthySince() {
        return status.manifestStatuses().stream()
                .map(ManifestStatus::unhealthySince)
                .filter(Objects::nonNull)
                .findFirst();
    }

    public List<Drift> drift() {
        return status.manifestStatuses().stream()
                .flatMap(report -> report.drift().stream())
                .toList();
    }

    public List<Trouble> troubles() {
        return status.manifestStatuses().stream()
                .flatMap(report -> report.troubles().stream())
                .toList();
    }

    /** Whether the last try to deliver it failed. */
    public boolean refused() {
        return Condition.find(status.conditions(), APPLIED)
                .filter(applied -> !applied.holds())
                .isPresent();
    }

    /** Whether the member holds the spec as it is now, and not only an earlier one. */
    public boolean upToDate() {
        return Condition.find(status.conditions(), APPLIED)
                .filter(applied -> applied.holds() && applied.observedGeneration() == metadata.generation())
                .isPresent();
    }
}
