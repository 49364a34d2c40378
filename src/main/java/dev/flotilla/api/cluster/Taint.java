package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

public record Taint(
        @JsonPropertyDescription("What tolerations match on.") @Required @Formatted(TextFormat.LABEL_KEY)
        String key,

        @JsonPropertyDescription("A value that an Equal toleration must repeat.") @Formatted(TextFormat.LABEL_VALUE)
        String value,

        @JsonPropertyDescription("NoSchedule keeps new workloads away; NoExecute also evicts those that run.")
        @Required
        @OneOf({"NoSchedule", "NoExecute"})
        String effect,

        @JsonPropertyDescription("When the taint was added. Tolerations with a time limit count from here.") @Nullable
        Instant timeAdded) {
    public static final String NOT_READY = "cluster.karmada.io/not-ready";
    public static final String UNREACHABLE = "cluster.karmada.io/unreachable";
    public static final String UNSCHEDULABLE = "cluster.karmada.io/unschedulable";

    /** A person's or a ClusterTaintPolicy's word that nothing runs in the cluster any more. */
    public static final String OUT_OF_SERVICE = "flotilla.dev/out-of-service";

    public static final String NO_SCHEDULE = "NoSchedule";
    public static final String NO_EXECUTE = "NoExecute";

    /** Taints are identified by key and effect. */
    public boolean sameAs(Taint other) {
        return key.equals(other.key) && effect.equals(other.effect);
    }

    @Override
    public String toString() {
        return key + (value.isEmpty() ? "" : "=" + value) + ":" + effect;
    }
}
