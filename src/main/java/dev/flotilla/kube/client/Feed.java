package dev.flotilla.kube.client;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Receives one collection's list and then its changes. Calls never overlap, and must not block. */
public interface Feed {
    /** Part of a list. It counts only once {@link #listed} follows. */
    void page(List<ObjectNode> objects);

    /** The pages since the last list or failure are the whole collection as of that version. */
    void listed(long resourceVersion);

    void watching();

    void changed(ObjectNode object);

    void deleted(ObjectNode object);

    /** The list or the watch broke, and will be tried again. */
    void failed(String why);
}
