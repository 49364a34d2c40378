package dev.flotilla.interpreter.builtin;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules of the kinds into which a member injects its certificate authority. */
final class Injections {
    private static final String BUNDLE = "caBundle";
    private static final String CLIENT = "clientConfig";

    /** A lone line break, which generators write where a bundle was once required. */
    private static final String PLACEHOLDER = "Cg==";

    private static final List<String> REQUESTS = List.of(
            "cert-manager.io/inject-ca-from",
            "cert-manager.io/inject-ca-from-secret",
            "cert-manager.io/inject-apiserver-ca",
            "service.beta.openshift.io/inject-cabundle");

    private Injections() {}

    static Rules webhooks() {
        return new Rules().retention((desired, observed) -> {
            for (JsonNode hook : desired.path("webhooks")) {
                observed.path("webhooks")
                        .valueStream()
                        .filter(other -> other.path("name").equals(hook.path("name")))
                        .forEach(other -> retain(desired, hook.path(CLIENT), other.path(CLIENT)));
                // The hub fills these in as empty, and managed clusters exempt their own namespaces in them.
                for (String selector : List.of("namespaceSelector", "objectSelector")) {
                    if (hook instanceof ObjectNode fields
                            && fields.path(selector).isEmpty()) {
                        fields.remove(selector);
                    }
                }
            }
        });
    }

    /** @param parent a pointer to the object that holds the bundle */
    static Rules at(String parent) {
        return new Rules().retention((desired, observed) -> retain(desired, desired.at(parent), observed.at(parent)));
    }

    private static void retain(ObjectNode object, JsonNode wanted, JsonNode found) {
        boolean injected = Trees.text(wanted, BUNDLE).equals(PLACEHOLDER)
                || REQUESTS.stream().anyMatch(object.at("/metadata/annotations")::has);
        if (injected && wanted instanceof ObjectNode fields) {
            Trees.copy(found, fields, BUNDLE);
        }
    }
}
