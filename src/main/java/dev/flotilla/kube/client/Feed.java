package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import tools.jackson.databind.node.ObjectNode;

/** Receives one collection's list and then its changes. Calls never overlap, and never come on an I/O thread. */
public interface Feed {
    /** A list is about to be asked for. It will be at least as new as every reply that has arrived by now. */
    void listing();

    /**
     * Decodes an item of that list, so that a page need not be held as trees. This alone may overlap other calls.
     *
     * @return adds the item to the list, which counts only once {@link #listed} follows
     */
    Runnable item(ObjectNode object);

    /** The items since {@link #listing} are the whole collection as of that version. */
    void listed(long resourceVersion);

    void watching();

    void changed(ObjectNode object);

    void deleted(ObjectNode object);

    /** The list or the watch broke, and will be tried again. */
    void failed(ApiException cause);
}
