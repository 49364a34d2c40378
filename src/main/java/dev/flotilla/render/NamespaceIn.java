package dev.flotilla.render;

import dev.flotilla.api.core.ObjectId;

/** One Namespace in one cluster, so that a cluster's change costs nothing in the others. */
record NamespaceIn(ObjectId namespace, String cluster) {

    @Override
    public String toString() {
        return namespace + " in " + cluster;
    }
}
