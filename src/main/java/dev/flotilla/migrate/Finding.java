package dev.flotilla.migrate;

import dev.flotilla.api.json.Json;
import java.util.Comparator;
import java.util.List;

/** Something that will differ under Flotilla, and that the operator must accept. */
public record Finding(Topic topic, String subject, String detail) {
    public static final Comparator<Finding> ORDER =
            Comparator.comparing(Finding::topic).thenComparing(Finding::subject).thenComparing(Finding::detail);

    public enum Topic {
        /** In use, and not done by Flotilla. */
        UNSUPPORTED,
        /** Flotilla would change what a member runs, or stop updating it. */
        WORKLOAD,
        /** Touches nothing now, but may act differently later. */
        BEHAVIOUR
    }

    /** Names this very list, so that accepting it accepts nothing that has turned up since. */
    public static String code(List<Finding> findings) {
        return Json.digest(
                        Json.MAPPER.valueToTree(findings.stream().sorted(ORDER).toList()))
                .substring(0, 8);
    }
}
