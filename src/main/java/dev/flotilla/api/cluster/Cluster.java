package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;
import java.util.Optional;

/** A member cluster. */
@RecordBuilder
@ValidationRule(
        value = "self.metadata.name.matches('^" + Cluster.NAME + "$')",
        message = "metadata.name " + Cluster.NAME_MESSAGE)
public record Cluster(
        Meta metadata,

        @JsonPropertyDescription("How to reach the cluster, where it is, and what it repels.") @Required
        ClusterSpec spec,

        @JsonPropertyDescription("What the control plane last saw of the cluster.")
        ClusterStatus status)
        implements ApiObject, ClusterBuilder.With {
    /** Short enough to be part of the name of its execution namespace. */
    public static final String NAME = "[a-z0-9]([-a-z0-9]{0,46}[a-z0-9])?";

    public static final String NAME_MESSAGE = "must be a DNS label of at most 48 characters";

    public Cluster {
        status = Objects.requireNonNullElse(status, ClusterStatus.EMPTY);
    }

    public boolean ready() {
        return Condition.holds(status.conditions(), ClusterStatus.READY);
    }

    public Custody custody() {
        return Custody.on(metadata);
    }

    /** Why nothing is written to it until a recovery is accepted, if that is so. */
    public Optional<Condition> hold() {
        return Condition.find(status.conditions(), ClusterStatus.DELIVERY_HELD);
    }

    /** Whether workloads are being sent away: it has a NoExecute taint, or is being removed. */
    public boolean draining() {
        return metadata.terminating() || evicts();
    }

    /** Whether it has a NoExecute taint. */
    public boolean evicts() {
        return spec.taints().stream().anyMatch(taint -> taint.effect().equals(Taint.NO_EXECUTE));
    }

    /** Whether it cannot be reached, and is declared to run nothing. */
    public boolean fenced() {
        return !ready()
                && (metadata.terminating()
                        || spec.taints().stream().anyMatch(taint -> taint.key().equals(Taint.OUT_OF_SERVICE)));
    }

    /** Where the member serves an object's kind, if its status says that it does. */
    public Optional<ResourceType> typeOf(ObjectId object) {
        return status.apiEnablements().stream()
                .filter(api -> api.groupVersion().equals(object.apiVersion()))
                .flatMap(api -> api.resources().stream())
                .filter(resource -> resource.kind().equals(object.kind()))
                .findFirst()
                .map(resource -> new ResourceType(
                        object.gvk(), resource.name(), object.key().namespaced()));
    }

    /** Whether the hub writes to it. A pull-mode cluster is served by an agent of its own. */
    public boolean pushed() {
        return !spec.syncMode().equals(ClusterSpec.PULL);
    }

    /** Whether its agent, as far as is known, is Karmada's: one that deletes the copy of any deleted Work unasked. */
    public boolean hasForeignAgent() {
        return !pushed() && !status.agent().equals(ClusterStatus.OWN_AGENT);
    }
}
