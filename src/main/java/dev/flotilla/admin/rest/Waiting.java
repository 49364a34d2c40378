package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.detector.WaitingList;

/** A template that no policy holds. */
public record Waiting(String apiVersion, String kind, String namespace, String name, String reason) {
    public static Waiting of(ObjectId id, WaitingList list) {
        return new Waiting(id.apiVersion(), id.kind(), id.namespace(), id.name(), list.reason(id));
    }
}
