package dev.flotilla.kube.client;

import tools.jackson.databind.node.ObjectNode;

/** Resource versions as numbers. Over etcd they grow with every write. */
public final class Versions {
    private Versions() {}

    /** Zero, meaning "cannot be ordered", for a version that is not a number. */
    public static long parse(String resourceVersion) {
        try {
            return Long.parseLong(resourceVersion);
        } catch (NumberFormatException opaque) {
            return 0;
        }
    }

    public static long of(ObjectNode object) {
        return parse(object.path("metadata").path("resourceVersion").asString(""));
    }
}
