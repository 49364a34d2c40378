package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import io.fabric8.generator.annotation.Required;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A ResourceBinding, or a ClusterResourceBinding if it has no namespace. */
@RecordBuilder
public record Binding(
        Meta metadata,

        @JsonPropertyDescription("The template, what its policy asks for, and the clusters chosen.") @Required
        BindingSpec spec,

        @JsonPropertyDescription("How scheduling went, and what the clusters report.")
        BindingStatus status)
        implements ApiObject.WithStatus, BindingBuilder.With {
    public Binding {
        status = Objects.requireNonNullElse(status, BindingStatus.EMPTY);
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.BINDING : Kinds.CLUSTER_BINDING;
    }

    public ObjectId templateId() {
        return spec.resource().id();
    }

    /** The versions in which a member may get the template, the one that it is interpreted in first. */
    public List<Gvk> versions() {
        String listed = metadata.annotation(Annotations.API_VERSIONS);
        return listed.isEmpty()
                ? List.of(templateId().gvk())
                : Stream.of(listed.split(",", -1))
                        .map(version -> new Gvk(version, spec.resource().kind()))
                        .toList();
    }

    /** The API version in which the template is interpreted. */
    public String versionOf(Unstructured template) {
        return metadata.annotation(Annotations.API_VERSIONS).isEmpty()
                ? template.gvk().apiVersion()
                : versions().get(0).apiVersion();
    }

    /** The version in which a cluster gets the template: the first that it serves. */
    public String versionFor(Cluster cluster, Unstructured template) {
        if (metadata.annotation(Annotations.API_VERSIONS).isEmpty()) {
            return template.gvk().apiVersion();
        }
        return versions().stream()
                .filter(version ->
                        cluster.typeOf(ObjectId.of(version, template.key())).isPresent())
                .findFirst()
                .map(Gvk::apiVersion)
                .orElseGet(() -> versionOf(template));
    }

    public String idLabel() {
        return key().namespaced() ? Labels.BINDING_ID : Labels.CLUSTER_BINDING_ID;
    }

    public String permanentId() {
        String labelled = metadata.label(idLabel());
        return labelled.isEmpty()
                ? Names.derivedId(
                        "binding", templateId().identity(), spec.resource().uid())
                : labelled;
    }

    public String finalizer() {
        return key().namespaced() ? Finalizers.BINDING : Finalizers.CLUSTER_BINDING;
    }

    /** Whether a policy, or another controller in its place, stands behind the placement. If not, it is frozen. */
    public boolean claimed() {
        return Stream.of(Labels.POLICY_ID, Labels.CLUSTER_POLICY_ID, Labels.BINDING_MANAGED_BY)
                .anyMatch(label -> !metadata.label(label).isEmpty());
    }

    /**
     * Whether it was decided for the template as it is now. If not, the detector is about to refresh it, or cannot, or no
     * policy holds it any more.
     */
    public boolean follows(Unstructured template) {
        String digest = metadata.annotation(Annotations.TEMPLATE_DIGEST);
        return digest.isEmpty() ? Claim.on(metadata).isEmpty() : digest.equals(template.digest());
    }

    /** Whether workloads made it for a dependency, and none needs that any more. */
    public boolean isFormerDependency() {
        return spec.placement() == null && !claimed() && spec.holders().isEmpty();
    }

    /** Whether it is for that very template. One that was written by hand may name no UID. */
    public boolean isFor(String templateUid) {
        return spec.resource().uid().isEmpty() || spec.resource().uid().equals(templateUid);
    }

    /** The limit that a user has put on every wait for a replacement. */
    public Optional<Duration> writtenGracePeriod() {
        return Optional.of(metadata.annotation(Annotations.GRACE_PERIOD))
                .filter(seconds -> seconds.matches("[0-9]{1,10}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)));
    }

    /** Whether Flotilla's scheduler places it, as opposed to another one or none. */
    public boolean oursToSchedule() {
        return spec.placement() != null
                && !metadata.terminating()
                && !spec.schedulingSuspended()
                && (spec.schedulerName().isEmpty() || spec.schedulerName().equals(Names.DEFAULT_SCHEDULER));
    }
}
