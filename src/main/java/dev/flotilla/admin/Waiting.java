package dev.flotilla.admin;

import dev.flotilla.api.ObjectId;
import dev.flotilla.detector.WaitingList;

/** A template that no policy holds. */
record Waiting(String apiVersion, String kind, String namespace, String name, String reason) {
    static Waiting of(ObjectId id, WaitingList list) {
        return new Waiting(id.apiVersion(), id.kind(), id.namespace(), id.name(), list.reason(id));
    }
}
