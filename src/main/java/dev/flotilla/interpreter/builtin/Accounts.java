package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.core.Annotations;
import java.util.HashSet;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The rules of service accounts. */
final class Accounts {
    private static final String PULL_SECRETS = "imagePullSecrets";

    private Accounts() {}

    /** The list has one owner, so what the member's controllers add to it would be taken out, and added again. */
    static Rules serviceAccount() {
        return new Rules().retention((desired, observed) -> {
            String withdrawn = Trees.text(desired.at("/metadata/annotations"), Annotations.WITHDRAWN_PULL_SECRETS);
            var names = new HashSet<>(List.of(withdrawn.split(",", -1)));
            desired.path(PULL_SECRETS).forEach(entry -> names.add(Trees.text(entry, "name")));
            for (JsonNode entry : observed.path(PULL_SECRETS)) {
                if (names.add(Trees.text(entry, "name"))) {
                    desired.withArrayProperty(PULL_SECRETS).add(entry.deepCopy());
                }
            }
            if (!withdrawn.isEmpty()) {
                // Left out, a list that the member wrote last would stay as it is.
                desired.withArrayProperty(PULL_SECRETS);
            }
        });
    }
}
