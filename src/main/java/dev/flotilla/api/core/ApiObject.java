package dev.flotilla.api.core;

/** Anything that an API server stores. Instances are immutable, so caches can share them. */
public interface ApiObject {
    Meta metadata();

    default Key key() {
        return metadata().key();
    }

    default String name() {
        return metadata().name();
    }

    /** An object whose spec and status are records. */
    interface WithStatus extends ApiObject {
        Record spec();

        Record status();
    }
}
