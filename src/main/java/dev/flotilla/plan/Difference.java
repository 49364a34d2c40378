package dev.flotilla.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.ObjectId;
import java.util.List;

/**
 * What a change would do to the members, and nothing that it would leave alone. It holds no data of a Secret.
 *
 * @param brakes a sentence for each deletion budget that would hold some of the deletions
 */
public record Difference(
        @JsonInclude(JsonInclude.Include.ALWAYS) List<Effect> effects, List<String> brakes, List<Mistake> mistakes) {
    /**
     * What happens to one template.
     *
     * @param policyBefore as "Kind namespace/name"; empty for none
     * @param problem why it would be unplaced or held back; empty if it would not
     * @param notes what would stay behind, and where it would start on an empty disk
     */
    public record Effect(
            ObjectId template,
            String policyBefore,
            String policyAfter,
            String problem,
            List<CopyChange> copies,
            List<String> notes) {}

    public enum Action {
        CREATE,
        /** An object of the member's own is overwritten, and managed from then on. */
        TAKE_OVER,
        CHANGE,
        DELETE,
        /** The object stays in the member, no longer managed. */
        RELEASE
    }

    /**
     * What happens in one cluster.
     *
     * @param fields for a change, how the manifest differs, less the control plane's own marks
     */
    public record CopyChange(
            String cluster,
            Action action,
            @JsonInclude(JsonInclude.Include.ALWAYS) int replicasBefore,
            @JsonInclude(JsonInclude.Include.ALWAYS) int replicasAfter,
            List<FieldChange> fields) {}

    public long count(Action action) {
        return effects.stream()
                .flatMap(effect -> effect.copies().stream())
                .filter(copy -> copy.action() == action)
                .count();
    }
}
