package dev.flotilla.interpreter.builtin;

import java.util.HashSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules of service accounts and their tokens. */
final class Accounts {
    private Accounts() {}

    static Rules serviceAccount() {
        return new Rules().retention((desired, observed) -> {
            appendMemberEntries(desired, observed, "secrets");
            appendMemberEntries(desired, observed, "imagePullSecrets");
        });
    }

    static Rules secret() {
        return new Rules().retention((desired, observed) -> {
            if (Trees.text(desired, "type").equals("kubernetes.io/service-account-token")) {
                Trees.copy(observed, desired, "data");
            }
        });
    }

    /** Controllers in the member add entries under any name, and would add them again if we took them out. */
    private static void appendMemberEntries(ObjectNode desired, ObjectNode observed, String field) {
        var names = new HashSet<String>();
        desired.path(field).forEach(entry -> names.add(Trees.text(entry, "name")));
        for (JsonNode entry : observed.path(field)) {
            if (names.add(Trees.text(entry, "name"))) {
                desired.withArrayProperty(field).add(entry.deepCopy());
            }
        }
    }
}
