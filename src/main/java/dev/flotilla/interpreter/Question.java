package dev.flotilla.interpreter;

import dev.flotilla.api.work.MemberStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One call to a script or a webhook.
 *
 * @param observed the member's copy, for {@link Operation#RETAIN}
 * @param replicas the share, for {@link Operation#REVISE_REPLICAS}
 * @param members for {@link Operation#AGGREGATE_STATUS}
 */
public record Question(
        Operation operation,
        ObjectNode object,
        @Nullable ObjectNode observed,
        int replicas,
        List<MemberStatus> members) {
    public static Question about(Operation operation, ObjectNode object) {
        return new Question(operation, object, null, 0, List.of());
    }
}
