package dev.flotilla.plan;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ObjectId;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a snapshot's source knows beyond the objects that the snapshot holds.
 *
 * @param served the hub's kinds; empty if there is no hub
 * @param covers whether the snapshot would hold an object if it existed
 */
public record Horizon(Set<Gvk> served, Predicate<ObjectId> covers) {
    /** Files are taken to be all that there is. */
    public static final Horizon FILES = new Horizon(Set.of(), id -> true);
}
